"""Last by name, since it ends the run that the others share."""

import signal

from tests.launcher.stack import assert_one_line_failure, is_alive, keepwell


def test_ctrl_c_stops_everything(stack):
    everything = stack.descendants()
    scratch = (stack.home.run_folder / "scratch").readlink()
    stack.process.send_signal(signal.SIGINT)
    assert stack.process.wait(60) == 0
    assert not any(map(is_alive, everything))
    assert not scratch.exists()
    assert stack.home.running_environment() == {}
    assert "Traceback" not in stack.output
    assert_one_line_failure(keepwell(stack.home, "bootstrap"), "not running", "keepwell up")
