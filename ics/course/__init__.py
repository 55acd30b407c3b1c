"""What an instructor needs: the roster, the grades and the evidence on fair play."""
