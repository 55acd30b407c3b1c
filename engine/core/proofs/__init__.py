"""The three ways of proving. None prunes or evaluates, and each plays by all the rules.

Each tries to show that one side, the *attacker*, can force a win, or that it cannot.
"""
