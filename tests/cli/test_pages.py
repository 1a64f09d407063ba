"""--html, as headless Chromium shows it."""

import json

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select

from support import tools
from support.wheels import Environment

MARKUP = '</script><img src=x onerror="document.title=1"><!--&amp;'
NODES = (
    "host,name,driver_version\nnew1,H100,580.65.06\nnew2,H100,580.65.06\nold1,Tesla T4,535.54.03\n"
)


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = str(tools.program("chromium"))
    # The sandbox does not start for root, as in CI. The pages are our own.
    for argument in ("--headless", "--no-sandbox", "--disable-dev-shm-usage"):
        options.add_argument(argument)
    service = webdriver.ChromeService(str(tools.program("chromedriver")))
    with webdriver.Chrome(options, service) as driver:
        yield driver


def show(world, browser, *arguments):
    run = world.gpuprobe(*arguments, "--html", "page.html")
    browser.get((world.folder / "page.html").as_uri())
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    return run


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)"
    return browser.execute_script(script, selector)


def ptx(count):
    """Kernel k<n> has 4 * n bytes of shared memory."""
    entry = ".visible .entry k{0}(.param .u64 p) {{ .reg .b64 a, b; .shared .b8 s[{1}]; ld.param.u64 a, [p]; mov.u64 b, s; st.global.u64 [a], b; ret; }}\n"
    return ".version 8.0\n.target sm_80\n.address_size 64\n" + "".join(
        entry.format(n, 4 * n) for n in range(1, count + 1)
    )


def test_check_has_the_answer_of_the_text(world, browser):
    library = Environment(world).library("libk.so", kernels=["sm_90"])
    check = ["check", library, "--targets", world.write("nodes.csv", NODES)]
    assert show(world, browser, *check) == world.gpuprobe(*check)
    assert texts(browser, ".answer") == ["It runs on 2 of 3 machines."]
    assert "old1" in texts(browser, "td")
    assert sorted(texts(browser, "td.name ~ td .chip")) == ["fails", "runs"]
    for finding in world.gpuprobe(*check, "--json").json["findings"]:
        assert f"Fix: {finding['fix']}".replace("`", "") in texts(browser, ".finding p")


def test_fleet_counts_machines_by_gpu_and_driver(world, browser):
    world.write("fleet/a.csv", NODES)
    world.write("fleet/b.csv", "No devices were found\n")
    show(world, browser, "fleet", "fleet")
    assert texts(browser, ".answer") == ["4 machines, 1 broken"]
    assert texts(browser, ".bars span") == [
        "H100",
        "2",
        "Tesla T4",
        "1",
        "580.65.06",
        "2",
        "535.54.03",
        "1",
    ]


def test_kernels_are_sorted_filtered_and_shown_a_few_at_a_time(world, browser):
    world.run(
        tools.nvcc("13.0"), "-cubin", "-arch=sm_80", world.write("k.ptx", ptx(250))
    ).succeeded()
    show(world, browser, "kernels", "k.cubin", "--targets", "A100;H100", "--threads", "64")
    assert len(texts(browser, "td.name")) == 200
    browser.find_element(By.XPATH, "//button[starts-with(., 'Show more (200')]").click()
    assert len(texts(browser, "td.name")) == 250
    browser.find_element(By.XPATH, "//button[. = 'Shared']").click()
    assert texts(browser, "td.name")[:2] == ["k250", "k249"]
    browser.find_element(By.TAG_NAME, "input").send_keys("K24")
    assert len(texts(browser, "td.name")) == 11
    assert texts(browser, ".chart:nth-child(2) span")[:2] == ["0 to 32", "11"]
    Select(browser.find_element(By.TAG_NAME, "select")).select_by_index(1)
    assert texts(browser, ".chart:nth-child(2) p") == ["Not known"]


@pytest.mark.parametrize("command", ["check", "fleet", "kernels"])
def test_a_users_text_stays_text(world, browser, command):
    code = world.write(f"{MARKUP}.ptx", ptx(1))
    profile = {"schema": 1, "devices": [{"vendor": "nvidia", "arch": "sm_80", "name": MARKUP}]}
    node = world.write("node.json", json.dumps(profile))
    show(world, browser, command, *([node] if command == "fleet" else [code, "--targets", node]))
    assert MARKUP in texts(browser, "main")[0]
    assert texts(browser, "img") == []


def test_it_follows_light_and_dark(world, browser):
    show(world, browser, "fleet", world.write("nodes.csv", NODES))
    papers = []
    for scheme in ("light", "dark"):
        feature = {"name": "prefers-color-scheme", "value": scheme}
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [feature]})
        papers.append(
            browser.find_element(By.TAG_NAME, "body").value_of_css_property("background-color")
        )
    assert papers[0] != papers[1]


def test_only_a_page_is_overwritten(world):
    nodes = world.write("nodes.csv", NODES)
    assert world.gpuprobe("fleet", "--html", nodes, nodes).status == 2
    assert nodes.read_text() == NODES
    assert world.gpuprobe("fleet", nodes, "--html", "--json").status == 2
    assert [world.gpuprobe("fleet", "--html", "a.html", nodes).status for _ in range(2)] == [0, 0]
