"""Whatever happens to logs, --state and --follow give the true total or stop. Rotation alone never stops them."""
import os
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

from tests.support.binary import SANITIZED, BinaryTest

from . import log_mishaps as mishaps
from .log_model import Habits, Model
from .log_readers import Cron, Follower, total_of
from .log_rotation import KEEP_ALL


class Play:
    """Takes random steps, each of which is a method that `perform` is given a weight for."""

    def __init__(self, model, reader):
        self.model, self.reader, self.rng = model, reader, model.rng
        self.is_ambiguous = model.habits.repeats or model.habits.twins
        self.server = model.servers[0]

    def perform(self, steps, **weights):
        self.write()
        # Until its live log has been read, a twin's folder may as well be the other server's archive.
        if self.model.habits.twins:
            for server in self.model.servers:
                self.model.write(server, whole=True)
            self.look()
        for step in self.rng.choices(list(weights), list(weights.values()), k=steps):
            self.server = self.rng.choice(self.model.servers)
            getattr(self, step)()
        self.look()

    def write(self):
        self.model.write(self.server)

    def look(self, may_stop=False):
        if not self.reader.look(may_stop or self.is_ambiguous):
            self.reader.go_on_from_end()

    def choose_file(self):
        """One with records, all of which have been read."""
        self.model.write(self.server, whole=True)
        while not mishaps.files_with_records(self.model, self.server):
            self.model.write(self.server, whole=True)
        self.look()
        return self.rng.choice(mishaps.files_with_records(self.model, self.server))


class CronPlay(Play):
    def rotate(self):
        self.model.rotate(self.server)

    def rotate_in_steps(self):
        for _ in self.model.rotate_in_steps(self.server, may_lose_lines=True):
            if self.rng.random() < .5:
                self.reader.look(self.is_ambiguous)

    def kill(self):
        self.reader.interrupt()
        # It may have saved what it read, so none of that may be deleted before the model has seen it.
        if self.model.habits.rotation.keep != KEEP_ALL or self.rng.random() < .5:
            self.look()

    def rest(self):
        """Files that have been still for two seconds are known by their status, and are not opened again."""
        time.sleep(2.1)
        self.model.tell("rested")
        self.look()

    def be_absent(self):
        self.look()
        mishaps.unmount(self.model, self.server)
        for _ in range(self.rng.choice([1, 2, 12])):
            self.look()
        for step in self.rng.choices([self.write, self.rotate], k=self.rng.choice([0, 0, 1, 3])):
            step()
        copy = self.rng.choice([None, None, shutil.copy2, shutil.copy])
        mishaps.mount(self.model, self.server, copy)
        self.look(may_stop=copy is not None)

    def damage(self):
        path = self.choose_file()
        if path != self.server.live and self.rng.random() < .5:
            self.model.write(self.server, whole=True)
        backup = mishaps.Backup(self.model, self.server)
        self.rng.choice(mishaps.DAMAGE)(self.model, self.server, path)
        self.server.reopen()
        if self.rng.random() < .5:
            if self.rng.random() < .5:
                self.write()
            self.look(may_stop=True)
        elif not self.reader.look(may_stop=True):
            backup.restore()
            self.model.tell("undone")
            self.look()
        backup.discard()

    def copy_over(self):
        path = self.choose_file()
        if not self.model.habits.repeats:
            self.model.write(self.server, whole=True)
        # An archive that is cut off is a failure of its own.
        for _ in mishaps.copy_over(self.model, self.server, self.server.live if path.suffix == ".gz" else path):
            self.reader.look(may_stop=True)
        self.look(may_stop=True)


class MirrorPlay(CronPlay):
    def __init__(self, model, reader):
        super().__init__(model, reader)
        # Without times in either the lines or the files, a copy could as well be a log that says the same.
        self.copy = self.rng.choice([shutil.copy2, shutil.copy]) if model.habits.kind.has_times else shutil.copy2
        if model.habits.rotation.method == "copy" and not model.habits.kind.has_times:
            model.habits.rotation.method = "create"
        for server in model.servers:
            mishaps.start_mirror(model, server)

    def update(self):
        for _ in mishaps.update_mirror(self.model, self.server, self.copy):
            if self.rng.random() < .5:
                self.look()


class FollowPlay(Play):
    def __init__(self, model, reader, is_named):
        super().__init__(model, reader)
        self.is_named = is_named

    def dawdle(self):
        """Lets the follower look at some moments and miss others. Nothing depends on which."""
        time.sleep(self.rng.choice([0, 0, .03, .15]))

    def write(self):
        super().write()
        self.dawdle()

    def prepare_to_rotate(self):
        """No line may be out of the follower's reach before it has had to read it."""
        rotation = self.model.habits.rotation
        if self.is_named or rotation.keep != KEEP_ALL:
            self.model.write(self.server, whole=True)
            self.look()
            self.write()

    def rotate(self):
        self.prepare_to_rotate()
        self.model.rotate(self.server)
        self.dawdle()

    def rotate_in_steps(self):
        self.prepare_to_rotate()
        for _ in self.model.rotate_in_steps(self.server, may_lose_lines=False):
            self.dawdle()

    def restart(self):
        # Unless a new follower can reach every file, what is in the rotated ones must have been saved before a kill.
        reaches_all = not self.is_named and self.model.habits.rotation.keep == KEEP_ALL
        if not reaches_all or self.rng.random() < .5:
            self.reader.terminate()
            self.write()
            self.reader.start("--follow")
        if self.rng.random() < .7:
            self.write()
            self.reader.kill()
            self.write()
            if reaches_all and self.rng.random() < .5:
                self.model.rotate(self.server)
            self.reader.start("--follow")

    def be_absent(self):
        self.choose_file()
        mishaps.unmount(self.model, self.server)
        self.dawdle()
        mishaps.mount(self.model, self.server, self.rng.choice([None, shutil.copy2]))

    def copy_over(self):
        self.choose_file()
        for _ in mishaps.copy_over(self.model, self.server, self.server.live):
            self.dawdle()

    def end_in_damage(self):
        self.rng.choice(mishaps.DAMAGE)(self.model, self.server, self.choose_file())
        self.server.reopen()
        self.model.write(self.server, whole=True)
        if self.reader.look(may_stop=True):
            self.reader.terminate()
        elif self.reader.has_state:
            self.reader.go_on_from_end()
            self.reader.terminate()


ROTATING = {"write": 6, "look": 4, "rotate": 2, "rotate_in_steps": 2}


def play_seed(seed, play, choose_habits):
    test, rng = BinaryTest(), random.Random(seed)
    test.setUp()
    model = Model(test.folder, choose_habits(rng), rng)
    try:
        play(test, model)
    except AssertionError as failure:
        raise AssertionError("\n".join([*model.story, str(failure)])) from None
    finally:
        model.close()
        test.doCleanups()


class ModelTest(BinaryTest):
    def play_seeds(self, rounds, play, choose_habits=Habits.random, at_once=2):
        """Calls play(test, model) for each seed, side by side. A failure tells all that happened before it."""
        rounds *= int(os.environ.get("LOGMILL_TEST_ROUNDS", "1"))
        with ThreadPoolExecutor(at_once) as pool:
            seeds = range(max(2, rounds // 5) if SANITIZED else rounds)
            for seed, outcome in enumerate([pool.submit(play_seed, seed, play, choose_habits) for seed in seeds]):
                with self.subTest(seed=seed):
                    outcome.result()


def with_repeats(rng):
    return Habits.random(rng, *rng.choice([(True, False), (False, True), (True, True)]))


def with_nothing_deleted(rng):
    habits = Habits.random(rng)
    habits.rotation.keep = KEEP_ALL
    return habits


def cron(steps, **weights):
    return lambda test, model: CronPlay(model, Cron(test, model)).perform(steps, **weights)


class State(ModelTest):
    def test_rotation_never_stops_a_run(self):
        self.play_seeds(40, cron(20, **ROTATING, kill=1))

    def test_rotation_of_logs_at_rest(self):
        def play(test, model):
            play = CronPlay(model, Cron(test, model))
            play.perform(10, **ROTATING)
            play.rest()
            play.perform(8, **ROTATING, be_absent=1)
        self.play_seeds(12, play, at_once=12)

    def test_repeated_lines_and_twin_servers(self):
        self.play_seeds(30, cron(20, **ROTATING, kill=1), with_repeats)

    def test_mishaps(self):
        self.play_seeds(40, cron(16, **ROTATING, kill=1, be_absent=1, damage=2, copy_over=1))

    def test_mirrors(self):
        def play(test, model):
            MirrorPlay(model, Cron(test, model)).perform(20, write=5, rotate=3, update=4)
        self.play_seeds(30, play)

    def test_rotated_logs_that_are_named_late(self):
        def play(test, model):
            play = CronPlay(model, Cron(test, model))
            for server in model.servers:
                server.shows_rotated = False
            play.perform(12, write=6, look=2, rotate=3)
            for server in model.servers:
                server.shows_rotated = True
            play.look(may_stop=not model.habits.kind.has_times)  # two lines may have been all that was read of a log
            play.perform(8, **ROTATING)
        self.play_seeds(20, play)

    def test_runs_during_rotation(self):
        def write_and_rotate(model):
            for _ in range(8):
                server = model.rng.choice(model.servers)
                model.write(server)
                if model.rng.random() < .7:
                    model.rotate(server)
                else:
                    list(model.rotate_in_steps(server, may_lose_lines=False))

        def play(test, model):
            reader = Cron(test, model)
            with ThreadPoolExecutor(1) as pool:
                rotating = pool.submit(write_and_rotate, model)
                while not rotating.done():
                    model.tell(f"run: {total_of(test.output(*reader.query, '--state', 'state', 'logs'))}")
                rotating.result()
            reader.look()
        self.play_seeds(20, play, with_nothing_deleted)


class Follow(ModelTest):
    def test_each_way_of_following(self):
        def play(test, model):
            rng, rotation = model.rng, model.habits.rotation
            cleans, has_state = rng.random() < .6, rng.random() < .6
            is_named = len(model.servers) == 1 and not rotation.olddir and rng.random() < .5
            # The banner that a killed run printed could not be told from the next one.
            model.habits.banners &= not (cleans and has_state)
            reader = Follower(test, model, cleans, has_state, "logs/web1/app.log" if is_named else "logs")
            play = FollowPlay(model, reader, is_named)
            play.choose_file()
            has_mishaps = rng.random() < .4
            play.perform(14 if cleans else 7, write=5, look=1, rotate=2, rotate_in_steps=2, restart=has_state,
                         be_absent=has_mishaps, copy_over=has_mishaps)
            if has_mishaps:
                play.end_in_damage()
            else:
                reader.terminate()
        self.play_seeds(24, play, at_once=24)
