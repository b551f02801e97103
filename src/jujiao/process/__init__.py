"""Child processes, and the supervisor that starts and ends them."""
