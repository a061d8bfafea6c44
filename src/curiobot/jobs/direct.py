"""A whole run without ROS."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from curiobot.analysis.circumstances import how_it_ended
from curiobot.core.errors import InputError, RunError
from curiobot.jobs.folder import RunFolder
from curiobot.jobs.request import Job

OnStep = Callable[[int], None]  # told the number of steps done


class Outcome(NamedTuple):
    folder: RunFolder
    summary: dict[str, Any]

    def lines(self) -> list[str]:
        """What to tell the user."""
        summary, path = self.summary, self.folder.path
        lines = [summary["verdict"], f"Report: {(path / 'report.html').resolve()}"]
        if summary["status"] != "finished" or summary["reason"]:
            lines.insert(0, how_it_ended(summary))
        if summary["status"] == "finished":
            return [summary["verification"], *lines] if "verification" in summary else lines
        return lines if "verified" in summary else lines + self.folder.how_to_continue()


@contextmanager
def on_interrupt(callback: Callable[[], None]) -> Iterator[None]:
    """Ctrl-C, a plain kill and a closed terminal call `callback` instead of ending the process."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        numbers.append(signal.SIGHUP)
    before = [signal.signal(number, lambda *_: callback()) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


def run_direct(job: Job, progress: OnStep = lambda steps: None) -> Outcome:
    job.check_direct()
    simulation, stops = job.simulation(), []
    with on_interrupt(lambda: stops.append(True)):
        folder = job.open_folder()
        try:
            while not (folder.done or stops):
                if folder.checkpoint_due:
                    folder.save(simulation.state())
                try:
                    signals = simulation.step()
                except RunError:
                    if not simulation.busy:  # the world gave no frame
                        folder.save(simulation.state())
                    raise
                folder.log(signals)
                progress(folder.steps)
            folder.save(simulation.state())
        except (InputError, RunError, OSError) as error:
            return Outcome(folder, folder.close("failed", str(error)))
        except Exception as error:  # the parts may be in mid-step, so the last checkpoint stands
            folder.close("failed", str(error))
            raise
        return Outcome(folder, folder.close("finished" if folder.done else "interrupted"))
