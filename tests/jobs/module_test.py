"""The Python module. recipes_test.c runs this; by hand, set BUILD_ROOT to the build folder."""

import contextlib
import importlib
import io
import json
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path
from unittest import mock

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD_ROOT"]).resolve()
GPUPROCCTL = BUILD / "client/gpuprocctl"
sys.path.insert(0, str(SOURCE / "client/python"))
gpuproc = importlib.import_module("gpuproc")


def output_of(*argv, **options):
    return subprocess.check_output(argv, text=True, **options).strip()


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir="/tmp"))  # A socket's path must be short.
        self.addCleanup(shutil.rmtree, self.folder)
        environment = mock.patch.dict(
            os.environ, HOME=str(self.folder), GPUPROC_SOCKET=str(self.folder / "socket")
        )
        environment.start()
        self.addCleanup(environment.stop)


class OnSimulatedMac(InFolder):
    """This process takes the place of the laptop's pid 700: GPU 50% and 9 W, CPU 100% and 2 W."""

    def setUp(self):
        super().setUp()
        if os.getpid() in (1, 400, 690):
            self.skipTest("this pid is one of the simulated laptop's")
        laptop = (SOURCE / "tests/simmac/laptop.json").read_text()
        laptop = laptop.replace('"700"', f'"{os.getpid()}"').replace("d 700", f"d {os.getpid()}")
        (self.folder / "machine.json").write_text(laptop)
        self.daemon = subprocess.Popen(
            [BUILD / "tests/simmac/gpuprocd-sim", self.folder / "machine.json"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.addCleanup(self.daemon.communicate)
        self.addCleanup(self.daemon.terminate)
        self.simulate(advance_s=1, repeat=10)

    def simulate(self, **command):
        print(json.dumps(command), file=self.daemon.stdin, flush=True)
        self.assertNotIn("error", json.loads(self.daemon.stdout.readline()))

    def work(self, seconds):
        self.simulate(advance_s=0.05, repeat=round(seconds / 0.05))

    def test_every_method_is_a_function(self):
        arguments = {"job.start": {"job": "j", "pid": os.getpid()}}
        arguments["job.mark"] = {"job": "j", "label": "a"}
        arguments["job.get"] = arguments["job.stop"] = {"job": "j"}
        names = [method["name"] for method in gpuproc.help()["methods"]]
        self.assertIn("job.start", names)
        for name in names:
            with self.subTest(name):
                self.assertIn(name.replace(".", "_"), gpuproc.__all__)
                result = getattr(gpuproc, name.replace(".", "_"))(**arguments.get(name, {}))
                if name in ("subscribe", "readings"):
                    with contextlib.closing(result):
                        result = next(result)
                self.assertIsInstance(result, dict)

    def test_parameters_results_and_errors(self):
        self.assertEqual(gpuproc.snapshot(name="train")["processes"][0]["gpu_percent"], 50)
        self.assertEqual(gpuproc.process()["pid"], os.getpid())
        self.assertIn("since", json.dumps(gpuproc.help(method="summary")))
        with self.assertRaisesRegex(gpuproc.Error, "yesterdy") as raised:
            gpuproc.summary(since="yesterdy")
        self.assertEqual(raised.exception.code, "invalid_params")
        with self.assertRaisesRegex(gpuproc.NoDaemon, "service install"):
            gpuproc.status(socket_path=self.folder / "none")

    def test_subscribe_yields_each_sample(self):
        with contextlib.closing(gpuproc.subscribe()) as samples:
            self.assertEqual(next(samples)["seq"], 10)
            self.work(1)
            self.assertEqual(next(samples)["seq"], 11)

    def test_the_default_socket_is_the_clients(self):
        del os.environ["GPUPROC_SOCKET"]
        self.assertEqual(gpuproc.default_socket_path(), output_of(GPUPROCCTL, "socket-path"))

    def test_measure_gives_each_steps_use_and_the_summary(self):
        with gpuproc.measure() as job:
            for seconds in (0.3, 1.5):
                job.mark("step")
                self.work(seconds)
                expected = (seconds, 50, 9, seconds / 2, seconds * 9, seconds, seconds * 2)
                for got, wanted in zip(job.since_last(), expected):
                    self.assertAlmostEqual(got, wanted, delta=0.01)
        self.assertFalse(job.summary["running"])
        self.assertEqual(job.summary["phases"][1]["count"], 2)
        self.assertAlmostEqual(job.summary["totals"]["gpu_time_s"], 0.9)

    def test_a_step_with_a_gap_is_unknown_and_later_ones_are_known(self):
        reaped = {"processes": {str(os.getpid()): {"rusage": {"ri_child_user_time": 2400000}}}}
        with gpuproc.measure() as job:
            self.simulate(merge=reaped, fail="IORegistryEntryGetChildIterator")
            self.work(0.5)
            self.assertEqual(job.since_last(), gpuproc.Usage(wall_s=0.5, cpu_time_s=0.6))
            self.simulate(restore=None)
            self.work(0.5)
            self.assertIsNone(job.since_last().gpu_percent)
            self.work(0.5)
            used = job.since_last()
            self.assertEqual((used.gpu_percent, used.cpu_energy_j), (50, 1))

    def test_an_exception_stops_the_job_and_goes_on(self):
        with self.assertRaises(KeyError), gpuproc.measure("j"):
            raise KeyError
        self.assertFalse(gpuproc.job_get("j")["running"])

    def test_a_daemon_that_dies_costs_one_warning(self):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            with gpuproc.measure() as job:
                self.daemon.kill()
                self.daemon.wait()
                job.mark("step")
                self.assertEqual(job.since_last(), gpuproc.Usage())
        self.assertEqual([warning.category for warning in caught], [RuntimeWarning])
        self.assertIsNone(job.summary)

    def test_mark_goes_to_the_enclosing_run_if_there_is_one(self):
        gpuproc.job_start("outer", pid=os.getpid())
        os.environ.pop("GPUPROC_JOB", None)
        gpuproc.mark("nowhere")
        os.environ["GPUPROC_JOB"] = "outer"
        gpuproc.mark("step")
        labels = [phase["label"] for phase in gpuproc.job_stop("outer")["phases"]]
        self.assertEqual(labels, [None, "step"])

    def test_the_training_loop_recipe(self):
        with mock.patch("time.sleep", self.work), contextlib.redirect_stdout(io.StringIO()) as out:
            runpy.run_path(str(SOURCE / "docs/recipes/training_loop.py"))
        steps = [f"step {step}: GPU 50.0 %, 9.0 W" for step in range(3)]
        phases = ["load x 1: 2.2 J each", "step x 3: 1.1 J each"]
        self.assertEqual(out.getvalue().splitlines(), steps + phases)


class Installed(InFolder):
    def test_from_the_folder_and_from_an_sdist(self):
        source = shutil.copytree(SOURCE / "client/python", self.folder / "source")
        build = "import packager; print(packager.build_sdist('..'))"
        sdist = self.folder / output_of(sys.executable, "-c", build, cwd=source)
        for package in (source, sdist):
            site = tempfile.mkdtemp(dir=self.folder)
            pip = (sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check")
            output_of(*pip, "install", "--no-index", "--target", site, package)
            use = "import gpuproc, importlib.metadata as m; print(m.version('gpuproc'))"
            version = output_of(sys.executable, "-S", "-c", use, cwd=site)
            self.assertEqual(f"gpuprocctl {version}", output_of(GPUPROCCTL, "--version"))
            self.assertTrue(Path(site, "gpuproc/py.typed").exists())


if __name__ == "__main__":
    unittest.main()
