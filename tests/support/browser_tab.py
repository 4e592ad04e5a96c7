"""`gimdiff ui` as a process, and its page as a user operates it."""

import base64
import io
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import gim_core

TINY_SERVER = Path(__file__).with_name("tiny_page_server.py")
TIMEOUT_MS = 120_000
BACKGROUND_TOLERANCE = 8
# The event requests a redraw, and this callback follows it before the pixels are discarded.
READ_CANVAS = """canvas => new Promise(resolve => {
    document.getElementById("explode").dispatchEvent(new Event("input"));
    requestAnimationFrame(() => resolve(canvas.toDataURL()));
})"""

expect.set_options(timeout=TIMEOUT_MS)


@contextmanager
def run_server(*arguments, launcher=("-m", "gimdiff"), **environment):
    """Yield the process and its address."""
    command = [sys.executable, *map(str, [*launcher, "ui", "--no-browser", *arguments])]
    env = os.environ | {name: str(value) for name, value in environment.items()}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            yield process, address
        finally:
            process.terminate()


class Tab:
    def __init__(self, page, download_directory):
        self.page, self.download_directory = page, download_directory
        self.message, self.summary, self.notes = map(
            page.locator, ("#message", "#summary", "#notes li")
        )
        self.canvas, self.entries = page.locator("canvas"), page.locator("#history li")

    def get_control(self, label):
        return self.page.get_by_label(label, exact=True)

    def get_button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def submit_prompt(self, prompt, seed=""):
        self.get_control("Prompt").fill(prompt)
        self.get_control("Seed").fill(str(seed))
        self.get_button("Generate").click()

    def generate_mesh(self, prompt, seed=""):
        self.submit_prompt(prompt, seed)
        self.wait_for_result()

    def submit_upload(self, paths, action="Open"):
        self.page.locator("[type=file]").set_input_files(paths)
        self.page.locator("[name=resolution]").select_option("128")
        self.get_button(action).click()

    def apply_edit(self):
        self.get_button("Apply edit").click()
        self.wait_for_result()

    def wait_until_idle(self):
        busy = "[data-state=waiting], [data-state=running], [aria-busy=true]"
        expect(self.page.locator(busy)).to_have_count(0)

    def wait_for_result(self):
        self.wait_until_idle()
        assert self.canvas.is_visible(), self.message.text_content()

    def select_entry(self, index):
        """Index 0 is the newest."""
        self.entries.nth(index).get_by_role("button").click()
        self.wait_until_idle()

    def download_file(self, button_name):
        with self.page.expect_download() as started:
            self.get_button(button_name).click()
        started.value.save_as(path := self.download_directory / started.value.suggested_filename)
        return path

    def download_mesh(self):
        return gim_core.load_mesh(self.download_file("GLB"))

    def read_pixels(self):
        """The 3D view's (H, W, 3) sRGB levels."""
        self.wait_for_result()
        content = base64.b64decode(self.canvas.evaluate(READ_CANVAS).partition(",")[2])
        return np.asarray(Image.open(io.BytesIO(content)).convert("RGB"), int)


def find_mesh_pixels(pixels):
    return np.abs(pixels - pixels[0, 0]).max(axis=2) > BACKGROUND_TOLERANCE


def find_colour_pixels(pixels, channel):
    return pixels[..., channel] > 40 + np.delete(pixels, channel, axis=2).max(axis=2)
