"""What a person who is away is told, through real daemons and servers."""

import re
import socket
import sys

from tests.e2e import promises
from tests.e2e.unattended.mishaps import claude_only
from tests.rig import steps
from tests.rig.claude.script import Script
from tests.rig.guard import Guard
from tests.rig.inboxes import Desktop, Inbox, Smtp, Webhook
from tests.rig.quota import SOON


@claude_only
def test_each_event_arrives_once_everywhere_however_many_agents_are_held(sandbox, client, guard):
    desktop = Desktop(sandbox)
    with Inbox(Webhook) as webhook, Inbox(Smtp) as mail:
        urls = f"json://{webhook.address}/ mailto://{mail.address}?from=a@example.invalid&to=b@example.invalid"
        guard.configure(notify_desktop="true", notify_urls=urls, thresholds_five_hour_warn=80)
        client.quota.five_hour.set(used=88, resets_in=SOON)

        job = client.headless(f"Paint the fence. {Script(steps=5, via='foreground', fanout=3)}")

        assert job.wait() == 0
        promises.finishes_every_step_once(client, 5, steps.subagents(3))
        sandbox.wait_for(lambda: any("finished" in title for title, _ in mail.received), "the last mail")
    told = desktop.shown()
    assert [title for title, _ in told] == [
        f"project: {news}" for news in ("usage warning", "paused", "resumed", "finished")
    ]
    assert sorted(webhook.received) == sorted(mail.received) == sorted(told)
    assert all(re.match(r"\d\d:\d\d .*5-hour limit", body) and "fence" not in body for _, body in told)


def test_text_stays_text_on_the_desktop(sandbox):
    desktop = Desktop(sandbox)
    show = "import sys; from tideover.notify import desktop; sys.exit(desktop.show(*sys.argv[1:]) or 0)"

    sandbox.run(sys.executable, "-c", show, "--help $(true) 李", r"<b>a</b> & C:\new")

    assert desktop.shown() == [("--help $(true) 李", r"&lt;b&gt;a&lt;/b&gt; &amp; C:\new")]


@claude_only
def test_a_notifier_that_hangs_delays_no_agent(sandbox, client):
    guard = Guard(sandbox)
    guard.run("init", "claude")
    (sandbox.bin / "notify-send").write_text('#!/bin/sh\ntouch "$0.called"\nexec sleep 600\n')
    (sandbox.bin / "notify-send").chmod(0o755)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        guard.configure(notify_desktop="true", notify_urls=f"json://127.0.0.1:{mute.getsockname()[1]}/")
        client.quota.five_hour.set(used=95, resets_in=SOON)

        client.headless(Script(steps=4))

        promises.holds_until_the_reset(client, guard, 4)
    assert (sandbox.bin / "notify-send.called").exists()


@claude_only
def test_doctor_sends_one_unless_told_not_to_and_keeps_urls_secret(guard):
    with Inbox(Webhook) as webhook:
        guard.configure(notify_urls=f"json://{webhook.address}/")
        guard.run("doctor", "--no-toast")
        assert not webhook.received

        guard.configure(notify_urls=f"json://{webhook.address}/ nonsense://made-up-token")
        doctor = guard.start("doctor")

        assert doctor.wait() == 1
    assert len(webhook.received) == 1
    assert "URL 2 of notify.urls" in doctor.stdout
    assert "made-up-token" not in doctor.stdout + doctor.stderr
