"""The ways of running logmill over a model's logs, each of which holds it to the model's total."""
import re
import signal
import time
from collections import Counter

from tests.support.binary import SECONDS_BEFORE_GIVING_UP

from .log_model import Total

STOP = b"cannot tell which of its lines have been counted"


def total_of(row):
    count, amount = row.split(b"\t")
    return Total(int(count), int(amount) if count != b"0" else 0)


class Reader:
    def __init__(self, test, model):
        self.test, self.model = test, model
        kind = model.habits.kind
        reading = ["--format", kind.format, "-j", model.rng.choice([1, 2])]
        self.query = ["query", *reading, "-a", f"count,sum({kind.amount})"]
        self.clean = ["clean", *reading, "--fields", kind.amount]

    def assert_is_a_stop(self, code, errors, may_stop):
        self.model.tell(f"exit {code}: {errors.decode()}")
        self.test.assertEqual(code, 1, "it failed")
        self.test.assertRegex(errors, rb"logs/web.*" + STOP, "it failed")
        self.test.assertTrue(may_stop, "it stopped without cause")

    def settle_from_end(self, total, errors):
        """Only what was unread in the files that it names may be left out."""
        names = re.findall(r"(logs/\S+) is taken as read", errors.decode())
        self.model.tell(f"--from-end took {names} as read: {total}")
        owed = self.model.owed()
        least = owed.plus(self.model.unseen_in(names), sign=-1)
        self.test.assertTrue(least.is_within(total) and total.is_within(owed), f"{total}, not {least} to {owed}")
        self.model.settle(total)


class Cron(Reader):
    """Runs with --state."""

    def __init__(self, test, model):
        super().__init__(test, model)
        self.names_files = model.rng.random() < .4

    def arguments(self):
        paths = [str(path.relative_to(self.test.folder)) for server in self.model.servers for path in server.inputs()]
        names_files = self.names_files or not all(server.shows_rotated for server in self.model.servers)
        self.model.rng.shuffle(paths)
        return [*self.query, "--state", "state", *(paths if paths and names_files else ["logs"])]

    def state(self):
        return self.test.read("state") if (self.test.folder / "state").exists() else None

    def look(self, may_stop=False):
        """Whether it gave the total, and did not stop."""
        before = self.state()
        done = self.test.attempt(*self.arguments())
        if done.returncode != 0:
            self.assert_is_a_stop(done.returncode, done.stderr, may_stop)
            self.test.assertEqual(self.state(), before, "a stop changed the state")
            return False
        self.model.tell(f"run: {done.stdout} {done.stderr.decode()}")
        self.test.assertEqual(total_of(done.stdout), self.model.owed(), "wrong total")
        self.model.settle(total_of(done.stdout))
        return True

    def go_on_from_end(self):
        is_new = not self.state()
        done = self.test.attempt(*self.arguments(), "--from-end")
        self.test.assertEqual(done.returncode, 0, done.stderr)
        if is_new:
            self.test.assertEqual(total_of(done.stdout), Total())
            self.model.settle(Total())
        else:
            self.settle_from_end(total_of(done.stdout), done.stderr)
        self.look()

    def interrupt(self):
        process = self.test.start(*self.arguments())
        time.sleep(self.model.rng.uniform(0, .008))
        self.test.stop(process)
        self.model.tell("killed a run")


class Follower(Reader):
    """Runs with --follow: `clean` into a file, or `query -o`."""

    def __init__(self, test, model, cleans, has_state, path):
        super().__init__(test, model)
        self.cleans, self.has_state = cleans, has_state
        self.command = [*(self.clean if cleans else [*self.query, "-o", "total.tsv"]), path]
        self.command += ["--state", "state"] * has_state
        self.delivered = Counter()
        # `clean` prints records before it saves its state, so those of a killed run may come again.
        self.may_come_again = Counter()
        model.tell(" ".join(map(str, self.command)))
        self.start("--follow")

    def start(self, option):
        (self.test.folder / "total.tsv").unlink(missing_ok=True)
        with open(self.test.folder / "printed", "wb") as output, open(self.test.folder / "errors", "wb") as errors:
            self.process = self.test.start(*self.command, option, stdout=output, stderr=errors)

    def printed(self):
        return Counter(map(int, self.test.read("printed").split(b"\n")[:-1]))

    def total(self):
        if self.cleans:
            return Total().plus((self.delivered + (self.printed() - self.may_come_again)).elements())
        return total_of(self.test.read("total.tsv")) if (self.test.folder / "total.tsv").exists() else None

    def wait_for_end(self):
        """Its exit code, messages and total."""
        code = self.process.wait(SECONDS_BEFORE_GIVING_UP)
        total, printed = self.total(), self.printed()
        self.delivered += printed - self.may_come_again
        self.may_come_again = self.may_come_again | printed if code == -signal.SIGKILL else Counter()
        self.test.write("printed", b"")
        return code, self.test.read("errors"), total

    def look(self, may_stop=False):
        """Whether it came to the total, and did not stop."""
        owed, limit = self.model.owed(), time.monotonic() + SECONDS_BEFORE_GIVING_UP
        while (total := self.total()) != owed:
            if self.process.poll() is not None:
                self.assert_is_a_stop(*self.wait_for_end()[:2], may_stop)
                return False
            self.test.assertTrue((total or Total()).is_within(owed) and time.monotonic() < limit,
                                 f"wrong total: {total}, not {owed}: {self.test.read('errors').decode()}")
            time.sleep(.02)
        self.model.tell(f"caught up: {total}")
        self.model.settle(total)
        return True

    def go_on_from_end(self):
        self.start("--from-end")
        code, errors, total = self.wait_for_end()
        self.test.assertEqual(code, 0, errors)
        self.settle_from_end(total, errors)
        self.start("--follow")

    def terminate(self):
        """It must be running, which it shows by reading something new. What is written then is in its last result."""
        self.model.write(self.model.servers[0], whole=True)
        self.look()
        self.model.write(self.model.servers[0])
        self.process.terminate()
        code, errors, total = self.wait_for_end()
        self.model.tell(f"SIGTERM: {errors.decode()}")
        self.test.assertEqual((code, total), (0, self.model.owed()), "wrong total at the end")
        self.model.settle(total)

    def kill(self):
        self.process.kill()
        code, errors, _ = self.wait_for_end()
        self.model.tell("SIGKILL")
        self.test.assertEqual(code, -signal.SIGKILL, errors)
