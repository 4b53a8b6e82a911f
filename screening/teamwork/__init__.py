"""Running a review as a team: settings, members, the pilot, conflicts and history."""
