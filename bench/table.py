"""Comparisons as rows of a Markdown table. What misses its target is bold."""

from bench.harness import Comparison, Peer, Run

COLUMNS = "Work", "Library", "Peer", "Ratio", "HTTP", "Command", "Peer's script", "Answers"
LONG_SECONDS = 2
MOST_HTTP_OVERHEAD = 0.2


def header() -> str:
    return f"{_line(COLUMNS)}\n{'|---' * len(COLUMNS)}|"


def row(compared: Comparison) -> str:
    ours, peer, served = compared.library, compared.peer, compared.served
    ratio = peer.seconds / (ours or served.http).seconds
    http = _cost(served.http) if served else ""
    if served and served.is_job and ours and ours.seconds > LONG_SECONDS:
        overhead = served.http.seconds / ours.seconds - 1
        http += ", " + _bold(f"{overhead:+.0%}", overhead > MOST_HTTP_OVERHEAD)
    return _line(
        (
            compared.work,
            _cost(ours) if ours else "",
            f"{peer.name}: {_cost(peer)}",
            _bold(
                f"{ratio:,.{0 if ratio >= 9.95 else 1 if ratio >= 0.95 else 2}f}×",
                ratio < compared.target,
            ),
            http,
            _cost(served.command) if served and served.command else "",
            _time(peer.script_seconds) if served and peer.script_seconds else "",
            compared.agreement,
        )
    )


def _line(cells: tuple[str, ...]) -> str:
    return f"| {' | '.join(cells)} |"


def _bold(text: str, missed: bool) -> str:
    return f"**{text}**" if missed else text


def _cost(run: Run | Peer) -> str:
    memory = "" if run.megabytes is None else f", {max(run.megabytes, 1):,.0f} MB"
    return _time(run.seconds) + memory


def _time(seconds: float) -> str:
    value, unit = (seconds, "s") if seconds >= 1 else (1000 * seconds, "ms")
    return f"{value:,.{0 if value >= 9.95 else 1}f} {unit}"
