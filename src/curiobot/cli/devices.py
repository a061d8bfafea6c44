"""The commands for real and emulated devices: doctor, calibrate and emulate."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer(rich_markup_mode=None)

Params = Annotated[Path | None, Option(metavar="FILE", help="A ROS 2 parameter file.")]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting; repeatable.")
]


@app.command()
def doctor(
    robot: Annotated[
        str | None, Option(help="external checks your own drivers.  [default: hardware]")
    ] = None,
    namespace: Annotated[str | None, Option(help="An external robot's.  [default: /]")] = None,
    params: Params = None,
    changes: Changes = None,
) -> None:
    """Check the install and the devices that are named, without moving anything."""
    from curiobot.cli.device_work import run_doctor

    raise typer.Exit(run_doctor(params, changes or [], robot, namespace))


@app.command()
def calibrate(
    what: Annotated[
        str,
        Argument(metavar="[head|rovio|colours|id]", help="[default: the robot that is named]"),
    ] = "",
    params: Params = None,
    changes: Changes = None,
    out: Annotated[
        Path, Option(metavar="FILE", help="A new parameter file: what was given, and measured.")
    ] = Path("calibrated.yaml"),
    wait: Annotated[
        float | None,
        Option(min=0.05, max=30, help="Seconds to watch each turn.  [default: head 1, rovio 2]"),
    ] = None,
    samples: Annotated[
        list[str] | None,
        Option("--sample", metavar="COLOUR=FILE", help="colours: a photo, in place of the camera."),
    ] = None,
    old: Annotated[int, Option("--from", min=0, max=252, help="id: the servo's ID now.")] = 1,
    new: Annotated[int, Option("--to", min=0, max=252, help="id: the ID to give it.")] = 2,
) -> None:
    """Measure a robot's settings. The head, or the Rovio, turns a little."""
    from curiobot.cli.device_work import run_calibration

    run_calibration(what.lower(), params, changes or [], out, wait, samples or [], (old, new))


@app.command()
def emulate(
    stack: Annotated[
        str, Argument(metavar="[gaze|explore]", help="Servos and a webcam, or a Rovio.")
    ] = "gaze",
    scene: Annotated[str | None, Option(help="A scene file or a built-in scene's name.")] = None,
    params: Params = None,
    changes: Changes = None,
    seed: Annotated[str | None, Option(metavar="N", help="Seeds the scene.  [default: 0]")] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Keep their settings in this file meanwhile.")
    ] = None,
) -> None:
    """Run emulated devices until Ctrl-C. Type a fault's name to switch it on or off."""
    from curiobot.cli.device_work import run_emulators

    run_emulators(stack, params, changes or [], {"scene": scene, "seed": seed}, out)
