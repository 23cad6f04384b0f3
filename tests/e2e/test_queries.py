"""What the agent answers from its own history: the queries, /metrics and /debug/pprof/profile."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from harness import JDKS, ROOT, Sandbox, wait_until
from harness.consumers import local_json, pprof_top, program

ODD_NAME = "=a;\"b\"\\c\n</script>注"
RECEIPT = "exported.Till$Receipt"


@pytest.fixture(scope="module")
def till():
    with Sandbox() as box:
        jvm = box.java(max(JDKS, key=lambda each: each.release), "exported.Till",
                       agent=f"sessionname={ODD_NAME}")
        jvm.expect("ready")
        jvm.api("getStatus")
        assert jvm.ask("work 800") == jvm.ask("odd") == "done"
        yield jvm


def totals(answer):
    return {row["name"]: row["total"]["weight"] for row in answer.get("hotspots", answer.get("nodes"))}


@pytest.mark.parametrize("command, parameters, report", [
    ("getCpuTree", {}, ["tree"]),
    ("getCpuTree", {"level": "CLASS", "status": "ALL", "min": 0},
     ["tree", "--by", "class", "--kind", "wall", "--min", "0"]),
    ("getCpuHotspots", {"threads": ["main"], "frames": "app", "sort": "total", "top": 3},
     ["hotspots", "--thread", "main", "--frames", "app", "--sort", "total", "--top", "3"]),
    ("getCpuHotspotBacktrace", {"hotspot": "exported.Till.burn"},
     ["callers", "--method", "exported.Till.burn"]),
    ("getCategoryTimes", {"categories": "Pricing = Till.price\r\nTax = Till.tax"},
     ["hotspots", "--by", "category", "--categories", "Pricing=Till.price; Tax=Till.tax"]),
])
def test_a_query_answers_as_the_report_does(till, jspike, command, parameters, report):
    end = f"{till.api('getThreadInfos')['to'] // 1000 - 50}ms"
    answer = till.api(command, to=end, **parameters)
    printed = json.loads(jspike("report", report[0], till.pid, "--json", "--to", end, *report[1:]).stdout)
    for row in answer.get("hotspots", []) + printed.get("hotspots", []):
        del row["thread"], row["line"]  # either may be a tie
    assert answer == printed and answer["weight"] > 0


def test_threads_and_categories_divide_the_time(till):
    threads = {thread["name"]: thread for thread in till.api("getThreadInfos")["threads"]}
    assert threads["main"]["alive"] and not threads["=1+2"]["alive"]
    chosen = till.api("getCpuHotspots", threads=[threads["=1+2"]["javaId"], "a;b \"c\", *"], level="thread")
    assert sorted(name[:3] for name in totals(chosen)) == ["=1+", "a;b"]
    rules = "Pricing = Till.price; Tax = Till.tax"
    times = totals(till.api("getCategoryTimes", categories=rules))
    assert 0.6 < times["Pricing"] / (times["Pricing"] + times["Tax"]) < 0.9
    assert till.api("getCpuTree", categories=rules, category="Tax")["weight"] == times["Tax"]


def test_allocations_by_liveness(till):
    def receipts(command="getRecordedHeapUsage", **parameters):
        return totals(till.api(command, count=True, packageName="exported", **parameters))

    assert receipts() == {}
    till.api("startAllocationRecording", mode="exactStacks", sizeLimit=0)
    assert till.ask("allocate") == "done"
    assert receipts(liveness="all") == {RECEIPT: 4000}
    till.api("forceGc")
    wait_until(lambda: receipts() == {RECEIPT: 1000} and receipts(liveness="gc") == {RECEIPT: 3000},
               "the census")
    assert receipts("getAllocationHotspots") == {"exported.Till.keep": 1000, "exported.Till.main": 1000}
    assert receipts("getAllocationTree", liveness="collected")["exported.Till.drop"] == 3000
    callers = till.api("getAllocationHotspotBacktrace", classes=[RECEIPT], hotspot="exported.Till.keep")
    assert list(totals(callers)) == ["exported.Till.keep", "exported.Till.main"]
    assert receipts(liveness="collected", resetGc=True) == {RECEIPT: 3000}
    assert receipts(liveness="collected") == {}
    assert {row["name"]: row["count"] for row in till.api("getTotalHeapUsage")["classes"]}[RECEIPT] == 1000
    till.api("stopAllocationRecording")


def test_payloads_and_their_back_traces(till):
    kinds = {probe["payloadName"]: probe["kind"] for probe in till.api("getProbeInfo")["probes"]}
    assert kinds["Databases"] == "probe:Databases" and kinds["exceptions"] == "exceptions"
    assert till.api("getPayloadHotspots", payloadName="builtin.JdbcProbe")["hotspots"] == []
    till.api("startExceptionProfiling")
    assert till.ask("fail") == "done"
    thrown = "java.lang.ArithmeticException"
    wait_until(lambda: totals(till.api("getPayloadHotspots",
                                       payloadName="builtin.ExceptionProbe")).get(thrown) == 50,
               "the exceptions")
    callers = till.api("getPayloadHotspotBacktrace", payloadName="exceptions", hotspot=thrown)
    assert totals(callers) == {f"[{thrown}]": 50, "exported.Till.decline": 50, "exported.Till.main": 50}
    till.api("stopExceptionProfiling")


@pytest.mark.parametrize("command, parameters, cause", [
    ("getCpuTree", {"level": "module"}, "level"),
    ("getCpuTree", {"from": "noon"}, "not a time"),
    ("getCpuTree", {"from": "9h"}, "outside the recording"),
    ("getCpuTree", {"min": 101}, "percentage"),
    ("getCpuTree", {"kind": "cpus"}, "kind"),
    ("getCpuTree", {"threads": [None]}, "item 1"),
    ("getCpuTree", {"threads": "main"}, "array"),
    ("getCpuHotspotBacktrace", {"hotspot": "no.Such.method"}, "no.Such.method"),
    ("getCategoryTimes", {"categories": "A = a\nB"}, "line 2"),
    ("getPayloadHotspots", {}, "payloadName"),
    ("getPayloadHotspots", {"payloadName": "builtin.JmsProbe"}, "exceptions"),
    ("getAllocationTree", {"liveness": "dead"}, "collected"),
])
def test_a_wrong_query_is_told_why(till, command, parameters, cause):
    status, answer = till.agent.post(command, **parameters)
    assert status == 400 and cause in answer["error"]


def test_go_fetches_a_profile(till, sandbox):
    url = f"https+insecure://127.0.0.1:{till.agent.port}/debug/pprof/profile"
    assert pprof_top(sandbox, f"{url}?from=-1h")["exported.Till.price"][1] > 400
    with ThreadPoolExecutor() as pool:
        fetched = pool.submit(pprof_top, sandbox, f"{url}?seconds=1")
        while not fetched.done():
            till.ask("odd")
    assert 0 < fetched.result()["exported.Till.burn"][1] < 1200
    assert "exported.Till.price" not in fetched.result()
    for query in "seconds=0 seconds=601 seconds=x second=1 seconds=1&from=-1s kind=x kind=%ff".split():
        assert till.agent.request("GET", f"/debug/pprof/profile?{query}")[0] == 400, query
    assert till.agent.request("POST", "/metrics")[0] == 405


def test_waiting_collectors_leave_room_for_commands(till):
    with ThreadPoolExecutor(5) as pool:
        started = time.monotonic()
        fetches = [pool.submit(till.agent.request, "GET", "/debug/pprof/profile?seconds=2") for _ in range(5)]
        assert till.api("getCpuTree")["weight"] > 0
    assert sorted(fetch.result()[0] for fetch in fetches) == [200] * 4 + [503]
    assert time.monotonic() - started >= 2


def test_metrics_pass_promtool_and_keep_names_as_text(till, sandbox):
    text = till.agent.request("GET", "/metrics")[1].decode()
    sandbox.run(program("promtool"), "check", "metrics", input=text)
    assert 'jspike_info{app="=a;\\"b\\"\\\\c </script>注",' in text


def test_prometheus_scrapes_with_the_documented_configuration(default_jdk, java, sandbox):
    token = sandbox.folder / "token"
    token.write_text("correct-horse-battery-staple\n")
    jvm = java(default_jdk, "exported.Till", agent=f"auth=token,token_file={token}",
               flags=["-Xmx64m", "-XX:+UseG1GC"])
    for path in "/metrics", "/debug/pprof/profile":
        assert jvm.agent.request("GET", path)[0] == 401
    manual = (ROOT / "docs/fleets.md").read_text()
    documented = re.search(r"```yaml\n(scrape_configs:.*?)```", manual, re.S)[1]
    configuration = re.sub(r"targets: .*", f"targets: ['127.0.0.1:{jvm.agent.port}']", documented)
    configuration = re.sub(r"credentials_file: .*", f"credentials_file: {token}", configuration)
    (sandbox.folder / "prometheus.yml").write_text("global: {scrape_interval: 500ms}\n" + configuration)
    prometheus = sandbox.start(program("prometheus"), "--config.file=prometheus.yml",
                               "--storage.tsdb.path=data", "--web.listen-address=127.0.0.1:0")
    jvm.expect("ready")
    assert jvm.ask("work 600") == "done"
    wait_until(lambda: "Server is ready" in prometheus.stderr, lambda: f"Prometheus: {prometheus.stderr}")
    port = re.search(r'msg="Listening on" address=127.0.0.1:(\d+)', prometheus.stderr)[1]

    def values(query):
        rows = local_json(port, f"/api/v1/query?query={quote(query)}")["data"]["result"]
        return [float(row["value"][1]) for row in rows]

    cpu = 'jspike_cpu_seconds_total{part="application"}'
    wait_until(lambda: values(f"{cpu} > 0.45") and values("jspike_threads"),
               lambda: f"a scrape: {local_json(port, '/api/v1/targets')}")
    assert values("up") == [1] and values("jspike_heap_max_bytes") == [64 << 20]
    assert values("jspike_deadlocked") == [0] and values(cpu)[0] < 5
