"""A real SMTP server on loopback that needs STARTTLS and a login.

usage: smtp_server.py FOLDER

It reads cert.pem and key.pem there, writes its port to `port`, and adds each mail that it takes to
`mails.jsonl`, as Python's own parser reads it. A file `faults/ADDRESS` holds what to do about
that recipient: refuse, reject (the text), close (before the text), drop (the connection, having
taken the mail) or hang (having taken it).

It also listens at `port.implicit`, with TLS from the start, and at `port.none`, as an open relay.
"""

import asyncio
import email
import email.policy
import json
import ssl
import sys
from pathlib import Path
from typing import Any

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session

FOLDER = Path(sys.argv[1])


def fault(address: str) -> str:
    path = FOLDER / "faults" / address
    return path.read_text().strip() if path.exists() else ""


def check_login(_server: SMTP, _session: Session, _envelope: Envelope, _way: str, given: LoginPassword) -> AuthResult:
    return AuthResult(success=(given.login, given.password) == (b"staff", b"open sesame"), handled=False)


def describe(envelope: Envelope) -> dict[str, Any]:
    mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
    return {
        "sender": envelope.mail_from,
        "recipients": envelope.rcpt_tos,
        "headers": mail.keys(),
        "to": [[to.display_name, to.addr_spec] for to in mail["To"].addresses],
        "subject": str(mail["Subject"]),
        "id": mail["Message-ID"].strip("<>"),
        "text": mail.get_body(("plain",)).get_content(),
        "html": mail.get_body(("html",)).get_content(),
        "defects": [str(defect) for part in mail.walk() for defect in part.defects],
    }


class Handler:
    async def handle_RCPT(self, _server: SMTP, _session: Session, envelope: Envelope, to: str, _: list[str]) -> str:
        replies = {"refuse": "550 no such mailbox", "close": "421 closing down"}
        envelope.rcpt_tos.append(to)
        return replies.get(fault(to), "250 OK")

    async def handle_DATA(self, server: SMTP, _session: Session, envelope: Envelope) -> str:
        action = fault(envelope.rcpt_tos[0])
        if action == "reject":
            return "554 not today"
        with (FOLDER / "mails.jsonl").open("a") as mails:
            print(json.dumps(describe(envelope)), file=mails)
        if action == "drop":
            server.transport.abort()
        if action == "hang":
            await asyncio.Event().wait()
        return "250 OK"


async def listen(port_file: str, implicit_tls: ssl.SSLContext | None = None, **options: Any) -> None:
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(Handler(), hostname="localhost", **options), "127.0.0.1", 0, ssl=implicit_tls
    )
    (FOLDER / "port.new").write_text(str(server.sockets[0].getsockname()[1]))
    (FOLDER / "port.new").rename(FOLDER / port_file)


async def serve() -> None:
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(FOLDER / "cert.pem", FOLDER / "key.pem")
    await listen("port.none")
    # aiosmtpd knows only of the TLS that it starts itself.
    await listen("port.implicit", tls, auth_required=True, authenticator=check_login, auth_require_tls=False)
    await listen("port", tls_context=tls, require_starttls=True, auth_required=True, authenticator=check_login)
    await asyncio.Event().wait()


asyncio.run(serve())
