from predictions.models import forest, ranker

__all__ = ["forest", "ranker"]
