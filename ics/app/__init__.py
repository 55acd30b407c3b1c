"""What the front ends share: the services, the players' actions, logins, limits and metrics."""
