"""What an instructor needs: the roster and the grades."""
