"""Background jobs. The job table is the truth; Celery carries only ids."""
