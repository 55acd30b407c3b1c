"""Connections, login, timeseal and block mode; renders events as FICS text."""
