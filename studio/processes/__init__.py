"""The studio's own processes, and the commands that start them."""
