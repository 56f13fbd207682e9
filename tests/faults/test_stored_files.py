"""A state that is in use, and stored files that are damaged."""
import os
import time

from .harness import FaultTest, numbers


class StoredFiles(FaultTest):
    def test_a_second_run_waits_or_fails(self):
        command = ["clean", "--state", "state", self.write("log", numbers(100000))]
        first = self.start(*command)
        start = os.read(first.stdout.fileno(), 1)
        second = self.start(*command)
        time.sleep(.2)
        self.assert_same_output(start + self.finish(first).stdout, numbers(100000))
        self.assert_right_or_clear_error(self.finish(second), [b""], "state")

    def test_racing_runs_deliver_each_line_once(self):
        delivered = b""
        for count in range(50, 550, 50):
            self.write("log", numbers(count))
            for done in map(self.finish, [self.start("clean", "--state", "state", "log") for _ in range(6)]):
                self.assertIn(done.returncode, (0, 1), done.stderr)
                delivered += done.stdout
        self.assert_same_output(delivered, numbers(500))

    def damaged_forms(self, content):
        for place in range(0, len(content), max(1, len(content) // 100)):
            yield content[:place] + bytes([content[place] ^ 1 << place % 8]) + content[place + 1:]
            yield content[:max(place, 1)]

    def test_a_damaged_part_is_refused(self):
        part = self.output("query", "-g", 1, "-a", "count,p50(1)", "--partial", stdin=numbers(20))
        for damaged in self.damaged_forms(part):
            done = self.attempt("merge", self.write("damaged", damaged))
            self.assert_clear_error(done, "damaged")
            self.assertEqual(done.stdout, b"")

    def test_a_damaged_state_is_refused_and_kept(self):
        command = ["wordcount", "--state", "saved", self.write("log", numbers(20))]
        self.output(*command)
        for damaged in self.damaged_forms(self.read("saved")):
            self.write("saved", damaged)
            done = self.attempt(*command)
            self.assert_clear_error(done, "saved")
            self.assertEqual((done.stdout, self.read("saved")), (b"", damaged))
