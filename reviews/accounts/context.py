from django.conf import settings
from django.http import HttpRequest


def account_options(request: HttpRequest) -> dict[str, bool | str]:
    return {
        "open_signup": settings.OPEN_SIGNUP,
        "email_is_set_up": settings.EMAIL_IS_SET_UP,
        "sso_name": settings.OIDC_NAME,
    }
