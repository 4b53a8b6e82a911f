"""The link that makes the first account. It stops working once there is one."""

from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from reviews.models import User


def _token() -> str:
    return salted_hmac("first account", "", algorithm="sha256").hexdigest()[:32]


def setup_path() -> str | None:
    return None if User.objects.exists() else reverse("setup", args=[_token()])


def opens_setup(token: str) -> bool:
    return constant_time_compare(token, _token()) and not User.objects.exists()
