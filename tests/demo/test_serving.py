"""`guard serve` with no upstream, as `make run` starts it."""

import re
from contextlib import closing

from tests.support.servers import ProcessServer


def test_the_printed_link_and_the_root_lead_to_a_playground_that_the_demo_model_answers(tmp_path):
    config = {"policies": {"default": {"checks": ["pii"]}}}
    with closing(ProcessServer(tmp_path, config, env={"GUARD_ADMIN_TOKEN": ""})) as server:
        link, token = re.search(r"Playground: (\S+)#token=(\S+)", server.log).groups()
        asked = server.http.get("/", follow_redirects=True)
        assert (str(asked.url), asked.status_code) == (link, 401)
        admin = {"Authorization": f"Bearer {token}"}
        assert "API key" not in server.http.get(link, headers=admin).raise_for_status().text
        reply = server.http.post(link, data={"question": "What is the capital of France?"}, headers=admin)
        assert "Paris" in reply.text and "No check objected." in reply.text
        assert server.verdict_lines == []
