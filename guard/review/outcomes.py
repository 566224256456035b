"""What became of an answer, in the words that the console and the export use."""


def outcome(action: str, cause: str, mode: str) -> str:
    if action == "block":
        return "would block" if mode == "shadow" else "blocked"
    if cause == "failure":
        return "check failed"
    return "flagged" if action == "flag" else "passed"
