def find(team, name="alice", **view):
    reply = team.api(name).get(team.api_url("records/"), view)
    assert reply.status_code == 200, reply.content
    return reply.json()


def ids(team, name="alice", **view):
    return [record["id"] for record in find(team, name, limit=500, **view)["results"]]


def counts(team, facet, name="alice", **view):
    return {each["value"]: each["count"] for each in find(team, name, **view)["facets"][facet] if each["count"]}
