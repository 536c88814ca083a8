"""Push and email, through Apprise."""

from collections.abc import Sequence


def send(urls: Sequence[str], title: str, body: str) -> list[str]:
    """Returns what went wrong. A URL is a secret, so it is named by its place in the list."""
    if not urls:
        return []
    import apprise

    problems = []
    for place, url in enumerate(urls, 1):
        target = apprise.Apprise()
        if not target.add(url):
            problems.append(f"URL {place} of notify.urls is not one that Apprise knows")
        elif not target.notify(title=title, body=body, body_format=apprise.NotifyFormat.TEXT):
            problems.append(f"URL {place} of notify.urls could not be delivered to")
    return problems
