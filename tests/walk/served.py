"""Builds the walk's world in a data folder, for a real server. Prints its ids, and Alice's session and token."""

import json
import sys
from pathlib import Path

from citesift.startup import migrate, start_django

if __name__ == "__main__":
    start_django(Path(sys.argv[1]))
    migrate()

    from django.test.utils import setup_test_environment

    from reviews.accounts.services import issue_token
    from tests.walk.world import World

    setup_test_environment()
    world = World()
    session = world.team.client("alice").cookies["citesift_session"].value
    print(json.dumps({"ids": world.ids, "session": session, "token": issue_token(world.team.users["alice"], "walk")}))
