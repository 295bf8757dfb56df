"""What the commands do. Each job has its own picture."""
