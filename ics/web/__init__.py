"""The JSON API, the pages, and the WebSocket that keeps them live."""
