"""Settings, addresses, the Celery app and the command line."""
