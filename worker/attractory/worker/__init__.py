"""Runs jobs in supervised child processes, locally or under Celery."""
