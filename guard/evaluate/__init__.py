"""`guard eval`: reading case files, running them, and reporting."""
