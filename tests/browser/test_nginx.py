"""The deployment that the docs describe, through a real nginx with TLS."""

import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from cctk.services.study import dataset
from cctk.services.workspace import accounts
from cctk.settings import app_root
from tests.browser import card
from tests.browser.researcher import NAME, PASSWORD, sign_in
from tests.factories import make_study, require_program
from tests.harness import Server, free_port, go_to, is_listening, wait_until

TEMPORARY_PATHS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextmanager
def nginx(folder, port, app_port, prefix):
    program = require_program("nginx", shutil.which("nginx") or shutil.which("/usr/sbin/nginx"))
    certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    files = ["-keyout", folder / "lab.example.key", "-out", folder / "lab.example.crt"]
    subprocess.run(["openssl", *certificate.split(), *files], check=True, capture_output=True)
    docs = (app_root() / "docs" / "deployment.md").read_text(encoding="utf-8")
    block = re.search(r"```nginx\n(.*?)```", docs, re.S)[1]
    here = {
        "443": f"127.0.0.1:{port}",
        "8501": str(app_port),
        "/etc/ssl": str(folder),
        "/cctk": prefix,
    }
    block = re.sub("|".join(here), lambda match: here[match[0]], block)
    paths = "".join(f"{name}_temp_path {folder}/{name};" for name in TEMPORARY_PATHS)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}\n"
        f"http {{ access_log off; {paths}\n{block} }}"
    )
    command = [program, "-c", folder / "nginx.conf", "-e", folder / "nginx.log"]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: is_listening(port))
            yield
        finally:
            process.terminate()


@pytest.mark.parametrize("prefix", ["", "/lab/cctk"])
def test_pages_uploads_and_the_card_work_through_nginx(workspace, new_page, tmp_path, prefix):
    accounts.add(workspace, NAME, PASSWORD)
    study, port = make_study(workspace, texts=["only comment"]), free_port()
    url = f"https://localhost:{port}{prefix}"
    with (
        Server("--public-url", url, prefix=prefix) as server,
        nginx(tmp_path, port, server.port, prefix),
    ):
        page = sign_in(new_page(ignore_https_errors=True), url)
        go_to(page, "Invite")
        page.get_by_role("button", name="Make the open link").click()
        link = page.get_by_test_id("stCode").first.inner_text().strip()
        assert link.startswith(f"{url}/join/")

        annotator = card.begin(new_page(ignore_https_errors=True), link)
        assert card.rate(annotator, 2) == "only comment"
        expect(annotator.get_by_test_id("done")).to_be_visible()
        [cookie] = annotator.context.cookies()
        assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, prefix or "/")
        annotator.get_by_role("button", name="Sign out").click()
        expect(annotator.get_by_test_id("way-back")).to_contain_text(f"{url}/join/")
        annotator.get_by_role("button", name="Done").click()
        expect(annotator).to_have_url(f"{url}/annotate/signed-out")
        expect(annotator.get_by_role("heading")).to_have_text("You are signed out")

        go_to(page, "Import")
        file = {"name": "more.csv", "mimeType": "text/csv", "buffer": b"text\none\ntwo\n"}
        page.locator("input[type=file]").set_input_files(file)
        expect(page.get_by_text("Would add 2 comments")).to_be_visible()
    assert dataset.load(study).all_ratings["code"].tolist() == [2]
    assert link.rpartition("/")[2] not in server.log
    assert "Traceback" not in server.log
