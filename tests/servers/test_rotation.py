"""Real writers rotate their own logs while --state and --follow read them. Both must get the writer's own total."""
import os
import random
import subprocess
import sys
import time

from tests.support.binary import SECONDS_BEFORE_GIVING_UP

from .harness import ZONE, ServerTest, installed

RECORDS = 3000
TOTAL = f"{RECORDS}\t{RECORDS * (RECORDS + 1) // 2}\n".encode()
QUERY = ["query", "-a", "count,sum(amount)"]

# Each writer logs the amounts from 1 up, over about three seconds, and always the same stack trace with some of them.
JAVA_WRITER = """
public class Writer {
  public static void main(String[] arguments) throws Exception {
    var log = @LOGGER@;
    for (int amount = 1; amount <= @RECORDS@; ++amount) {
      if (amount % 40 == 0) log.error("failed amount=" + amount, new java.io.IOException("refused"));
      else log.info("sold amount=" + amount);
      Thread.sleep(1);
    }
    @SHUTDOWN@;
  }
}
""".replace("@RECORDS@", str(RECORDS))

LAYOUT = "%d{yyyy-MM-dd HH:mm:ss.SSS} %-5p %m%n"

LOGBACK = """<configuration>
  <appender name="file" class="ch.qos.logback.core.rolling.RollingFileAppender">
    <file>logs/app.log</file>
    @POLICY@
    <encoder><pattern>@LAYOUT@</pattern></encoder>
  </appender>
  <root level="info"><appender-ref ref="file"/></root>
</configuration>""".replace("@LAYOUT@", LAYOUT)
LOGBACK_POLICIES = [
    """<rollingPolicy class="ch.qos.logback.core.rolling.TimeBasedRollingPolicy">
      <fileNamePattern>logs/app-%d{yyyy-MM-dd-HH-mm-ss}.log.gz</fileNamePattern>
    </rollingPolicy>""",
    """<rollingPolicy class="ch.qos.logback.core.rolling.FixedWindowRollingPolicy">
      <fileNamePattern>logs/app.%i.log.gz</fileNamePattern><minIndex>1</minIndex><maxIndex>20</maxIndex>
    </rollingPolicy>
    <triggeringPolicy class="ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy">
      <maxFileSize>20KB</maxFileSize>
    </triggeringPolicy>""",
]

LOG4J = """<Configuration>
  <Appenders>
    <RollingFile name="file" fileName="logs/app.log" filePattern="@PATTERN@">
      <PatternLayout pattern="@LAYOUT@"/>
      <SizeBasedTriggeringPolicy size="16KB"/>
      <DefaultRolloverStrategy max="100" tempCompressedFilePattern="@PATTERN@.tmp"/>
    </RollingFile>
  </Appenders>
  <Loggers><Root level="info"><AppenderRef ref="file"/></Root></Loggers>
</Configuration>""".replace("@LAYOUT@", LAYOUT)
LOG4J_PATTERNS = ["logs/app-%d{yyyy-MM-dd}-%i.log.gz", "logs/old/app.log.%i.gz"]

PYTHON_WRITER = f"""import logging, sys, time
from logging.handlers import RotatingFileHandler, TimedRotatingFileHandler
handler = (RotatingFileHandler(sys.argv[2], maxBytes=16000, backupCount=100) if sys.argv[1] == "size" else
           TimedRotatingFileHandler(sys.argv[2], when="S"))
logging.basicConfig(handlers=[handler], level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
for amount in range(1, {RECORDS + 1}):
    try:
        1 / (amount % 40)
        logging.info(f"sold amount={{amount}}")
    except ZeroDivisionError:
        logging.exception(f"failed amount={{amount}}")
    time.sleep(.001)
"""


class Rotation(ServerTest):
    def read_while(self, command, mirror=None):
        """Runs the writer, with a follower beside it and one run with a state after another."""
        between_runs = mirror or (lambda: None)
        (self.folder / "logs").mkdir()
        self.started = time.time()
        self.write("stderr.log", b"")
        with open(self.folder / "stdout.log", "wb") as out:
            writer = subprocess.Popen(command, cwd=self.folder, stdout=out, stderr=out, env=os.environ | ZONE)
        self.addCleanup(writer.wait)
        self.addCleanup(writer.kill)
        live = self.folder / "logs" / "app.log"
        self.wait_until(lambda: between_runs() or (live.exists() and live.stat().st_size > 0), writer)
        follower = self.start(*QUERY, "--follow", "logs", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        runs = 0
        while writer.poll() is None:
            between_runs()
            done = self.attempt(*QUERY, "--state", "state", "logs")
            # An archive that is still being written fails the run, which then changes nothing.
            if done.returncode != 0:
                self.assertRegex(done.stderr, rb"\.gz[^:]*: .*(cut off|ends early|truncated)")
            # A mirror may get the new live log first, and the old one is then missing for a moment.
            self.assertTrue(mirror or b"lost" not in done.stderr, done.stderr)
            runs += 1
            time.sleep(random.uniform(0, .1))
        self.assertEqual(writer.returncode, 0, self.read("stdout.log"))
        between_runs()
        self.assertGreater(runs, 3)
        self.assertGreater(len(list((self.folder / "logs").rglob("app*"))), 2, "it did not rotate")
        self.assertEqual(self.output(*QUERY, "--state", "state", "logs"), TOTAL)
        follower.terminate()
        total, errors = follower.communicate(timeout=SECONDS_BEFORE_GIVING_UP)
        self.assertEqual(total, TOTAL, errors)
        self.assertTrue(mirror or not errors, errors)

    def java(self, jars, logger, shutdown):
        self.write("Writer.java", JAVA_WRITER.replace("@LOGGER@", logger).replace("@SHUTDOWN@", shutdown).encode())
        path = ":".join([".", *(f"/usr/share/java/{jar}.jar" for jar in jars)])
        return [installed("java"), "-cp", path, "Writer.java"]

    def test_logback(self):
        for policy in LOGBACK_POLICIES:
            with self.subTest(policy=policy):
                self.enter_new_folder()
                self.write("logback.xml", LOGBACK.replace("@POLICY@", policy).encode())
                self.read_while(self.java(
                    ["logback-core", "logback-classic", "slf4j-api"], 'org.slf4j.LoggerFactory.getLogger("shop")',
                    "((ch.qos.logback.classic.LoggerContext) org.slf4j.LoggerFactory.getILoggerFactory()).stop()"))

    def test_log4j(self):
        for pattern in LOG4J_PATTERNS:
            with self.subTest(pattern=pattern):
                self.enter_new_folder()
                self.write("log4j2.xml", LOG4J.replace("@PATTERN@", pattern).encode())
                self.read_while(self.java(["log4j-api", "log4j-core"],
                                          'org.apache.logging.log4j.LogManager.getLogger("shop")',
                                          "org.apache.logging.log4j.LogManager.shutdown()"))

    def test_python(self):
        for trigger in ["size", "time"]:
            with self.subTest(trigger=trigger):
                self.enter_new_folder()
                writer = self.write("shop.py", PYTHON_WRITER.encode())
                self.read_while([sys.executable, writer, trigger, "logs/app.log"])

    def test_a_mirror_made_by_rsync(self):
        for trigger, options in [("size", "-a"), ("time", "-a"), ("size", "-r")]:
            def mirror():
                # Logs of one size are written within a second here, which rsync could not tell apart without
                # checksums. It exits with 24 if a file is renamed while it copies.
                done = subprocess.run([installed("rsync"), options, "-c", "server/", "logs"], cwd=self.folder,
                                      capture_output=True)
                self.assertIn(done.returncode, [0, 24], done.stderr)

            with self.subTest(trigger=trigger, options=options):
                self.enter_new_folder()
                (self.folder / "server").mkdir()
                self.read_while([sys.executable, self.write("shop.py", PYTHON_WRITER.encode()), trigger,
                                 "server/app.log"], mirror)
