import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from playwright.sync_api import expect

from tests.browsing import serious_faults
from tests.servers import PASSWORD, Citesift


def test_with_two_factor_on_a_password_alone_does_not_sign_in(embedded, new_page):
    alice = embedded.person("Alice")
    page = alice.sign_in(new_page())
    page.goto(embedded.url + "/account/2fa/totp/activate/")
    if "reauthenticate" in page.url:
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
    secret = page.locator("#authenticator_secret").input_value()
    assert not serious_faults(page)
    page.locator("[name=code]").fill(format_hotp_value(hotp_value(secret, int(time.time()) // 30)))
    page.keyboard.press("Enter")
    recovery_code = page.locator("#recovery_codes").input_value().split()[0]

    other = new_page()
    other.goto(embedded.url)
    other.get_by_label("Email").fill(alice.email)
    other.get_by_label("Password").fill(PASSWORD)
    other.keyboard.press("Enter")
    other.wait_for_url("**/2fa/authenticate/**")
    assert other.request.get(embedded.url + "/api/v1/reviews/").status == 401
    other.locator("[name=code]").fill(recovery_code)
    other.keyboard.press("Enter")
    expect(other.get_by_text("Welcome to Citesift")).to_be_visible()


class Provider(BaseHTTPRequestHandler):
    """An invented OpenID Connect provider that signs in whoever its server's `person` is."""

    def do_GET(self):
        url, base = urlsplit(self.path), f"http://localhost:{self.server.server_port}"
        if url.path == "/authorize":
            query = parse_qs(url.query)
            self.send_response(302)
            self.send_header(
                "Location", f"{query['redirect_uri'][0]}?{urlencode({'code': 'c', 'state': query['state'][0]})}"
            )
            self.end_headers()
            return
        places = {"authorization_endpoint": "/authorize", "token_endpoint": "/token", "userinfo_endpoint": "/me"}
        answers = {"/token": {"access_token": "t", "token_type": "Bearer"}, "/me": self.server.person}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answers.get(url.path, {key: base + path for key, path in places.items()})).encode())

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def log_message(self, *words):
        pass


@pytest.fixture
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_the_institution_signs_in_those_whose_address_it_has_verified(provider, new_page, tmp_path):
    environment = {
        "CITESIFT_OIDC_URL": f"http://localhost:{provider.server_port}",
        "CITESIFT_OIDC_CLIENT_ID": "citesift",
        "CITESIFT_OIDC_CLIENT_SECRET": "invented",
        "NO_PROXY": "localhost",
    }
    with Citesift(tmp_path / "data", environment) as server:
        alice = server.person("Alice")
        alice.start_review("Alice’s review")
        for number, (email, verified, seen) in enumerate(
            [
                (alice.email, False, "by invitation"),
                (alice.email, True, "Alice’s review"),
                ("new@example.org", True, "Welcome"),
            ]
        ):
            provider.person = {"sub": str(number), "email": email, "email_verified": verified, "name": "Someone"}
            page = new_page()
            page.goto(server.url)
            page.get_by_role("button", name="Sign in with your institution").click()
            expect(page.get_by_role("heading", name=seen)).to_be_visible(timeout=60_000)
