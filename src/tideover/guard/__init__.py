"""What runs inside an agent's hooks, and the background work that they start."""
