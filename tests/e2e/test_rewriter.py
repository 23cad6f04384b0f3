"""The class-file rewriter, judged by the JVM's verifier and by what real programs do afterwards."""

import struct
import subprocess
import zipfile
from pathlib import Path

import pytest

from harness import AGENT, BUILD, JDKS, ROOT, WORKLOADS

JARS = Path("/usr/share/java")
IDLE_HOOKS = "java/lang/IdleHooks.class"


def read_classes(*jars):
    classes = {}
    for jar in jars:
        with zipfile.ZipFile(jar) as archive:
            classes.update({name: archive.read(name) for name in archive.namelist() if name.endswith(".class")
                            and not name.startswith("META-INF") and "module-info" not in name})
    return classes


def write_jar(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def rewrite(classes):
    """Gives every method every kind of hook, and checks that hardly any is skipped."""
    stream = b"".join(struct.pack("I", len(content)) + content for content in classes.values())
    done = subprocess.run([BUILD / "tools/rewrite_classes"], input=stream, capture_output=True, check=True)
    *reasons, totals = done.stderr.decode().splitlines()
    rewritten, skipped = map(int, totals.split())
    assert skipped < rewritten / 1000, reasons[:20]
    result, at = {}, 0
    for name in classes:
        length, = struct.unpack_from("I", done.stdout, at)
        result[name] = done.stdout[at + 4:at + 4 + length]
        at += 4 + length
    return result


def patch_flags(sandbox, jdk, classes=()):
    files = {**dict(classes), IDLE_HOOKS: (WORKLOADS / IDLE_HOOKS).read_bytes()}
    patch = write_jar(sandbox.folder / "patch.jar", files)
    return ["-Xverify:all", "-Xshare:off",
            f"--patch-module=java.base={patch}" if jdk.release > 8 else f"-Xbootclasspath/p:{patch}"]


def link_all(sandbox, jdk, classes, flags, classpath=()):
    """Returns how many classes were linked, and how many calls reached a hook."""
    names = sandbox.folder / "names"
    names.write_text("".join(name.removesuffix(".class").replace("/", ".") + "\n" for name in classes))
    *refused, totals = sandbox.run(
        *sandbox.java_command(jdk, "LinkAll", names, flags=flags, classpath=classpath)).stdout.splitlines()
    assert refused[:60] == []
    return tuple(map(int, totals.split()[1::2]))


@pytest.mark.parametrize("jdk", [
    pytest.param(each, marks=[pytest.mark.long] * any(other.release > each.release for other in JDKS))
    for each in JDKS], ids=str)
def test_the_jvm_runs_on_a_rewritten_java_base(sandbox, jdk):
    if jdk.release == 8:
        classes = {name: content for name, content in read_classes(jdk.home / "jre/lib/rt.jar").items()
                   if name.startswith("java/")}
    else:
        sandbox.run(jdk.tool("jimage"), "extract", "--include", "regex:/java.base/.*class",
                    jdk.home / "lib/modules")
        base = sandbox.folder / "java.base"
        classes = {str(path.relative_to(base)): path.read_bytes() for path in base.rglob("*.class")
                   if path.name != "module-info.class"}
    # The JVM takes Object's constructor to be empty, and the agent never offers it.
    del classes["java/lang/Object.class"]
    linked, entries = link_all(sandbox, jdk, classes, patch_flags(sandbox, jdk, rewrite(classes)))
    assert linked == len(classes) > 2000 and entries > 100_000


def test_real_libraries_verify_and_run(sandbox, default_jdk):
    classes = read_classes(*(JARS / f"{name}.jar" for name in (
        "tomcat10-embed-core", "tomcat10-embed-el", "h2", "scala-library", "clojure", "spec.alpha",
        "core.specs.alpha")))
    flags = patch_flags(sandbox, default_jdk)
    rewritten = write_jar(sandbox.folder / "rewritten.jar", rewrite(classes))
    resources = [JARS / f"{name}.jar" for name in ("clojure", "spec.alpha", "core.specs.alpha", "h2")]
    linked, _ = link_all(sandbox, default_jdk, classes, flags, [rewritten])
    assert linked > 0.98 * len(classes) > 7000
    program = """
        (let [rows (-> (java.sql.DriverManager/getConnection "jdbc:h2:mem:") .createStatement
                       (.executeQuery "select sum(x) from system_range(1, 1000) where mod(x, 3) = 0"))]
          (.next rows)
          (println (.getLong rows 1) (reduce + (map inc (range 10))) (pos? IdleHooks/entries)))"""
    done = sandbox.run(*sandbox.java_command(
        default_jdk, "clojure.main", "-e", "(import java.lang.IdleHooks)", "-e", program, flags=flags,
        classpath=[rewritten, *resources]))
    assert done.stdout.splitlines()[-1] == "166833 55 true"


def test_old_classes_pass_the_verifier_that_infers_types(sandbox, default_jdk):
    classes = {name: content[:4] + struct.pack(">I", 49) + content[8:]
               for name, content in read_classes(JARS / "scala-library.jar").items() if content[7] == 50}
    rewritten = write_jar(sandbox.folder / "rewritten.jar", rewrite(classes))
    linked, _ = link_all(sandbox, default_jdk, classes, patch_flags(sandbox, default_jdk), [rewritten])
    assert linked == len(classes) > 3000


def assemble(methods):
    """A class Edge of version 45.3 with these static ()I methods, and a main that exits with their sum."""
    pool = []

    def constant(tag, body):
        pool.append(bytes([tag]) + body)
        return struct.pack(">H", len(pool))

    def text(value):
        return constant(1, struct.pack(">H", len(value)) + value.encode())

    def call(owner, name, descriptor):
        return b"\xb8" + constant(10, constant(7, text(owner)) + constant(12, text(name) + text(descriptor)))

    def method(name, descriptor, code):
        body = struct.pack(">HHI", 2, 300 if code[0] == 0x04 else 1, len(code)) + code + bytes(4)
        attribute = text("Code") + struct.pack(">I", len(body)) + body
        return b"\0\x09" + text(name) + text(descriptor) + b"\0\1" + attribute

    main = b"\x03" + b"".join(call("Edge", name, "()I") + b"\x60" for name in methods)
    members = [method(name, "()I", code) for name, code in methods.items()]
    main += call("java/lang/System", "exit", "(I)V") + b"\xb1"
    members.append(method("main", "([Ljava/lang/String;)V", main))
    head = b"\0\x21" + constant(7, text("Edge")) + constant(7, text("java/lang/Object")) + bytes(4)
    return (struct.pack(">IHHH", 0xcafebabe, 3, 45, len(pool) + 1) + b"".join(pool) + head
            + struct.pack(">H", len(members)) + b"".join(members) + bytes(2))


def test_methods_at_the_limits(sandbox, jdk):
    return_0, return_1 = b"\x03\xac", b"\x04\xac"
    hooks, exit_call = 16, 4  # bytes that tracing adds: in all, and before each return

    def sized(length):
        return bytes(length - 2) + return_1

    def jumping(distance):  # ifeq over a return
        return b"\x03\x99" + struct.pack(">h", distance) + bytes(distance - 5) + return_0 + return_1

    def switching(offset):  # lookupswitch on 0, at this offset
        operands = bytes(-(offset + 1) % 4)
        end = 1 + len(operands) + 16
        return (bytes(offset - 1) + b"\x03\xab" + operands + struct.pack(">iiii", end, 1, 0, end + 2)
                + return_0 + return_1)

    # Stores 1 in local 299, and returns it after a subroutine.
    subroutine = b"\x04\xc4\x36\x01\x2b\xa8\x00\x08\xc4\x15\x01\x2b\xac\x4b\xa9\x00"
    fitting = {"longest": sized(65535 - hooks), "compiled": sized(8000 - hooks), "interpreted": sized(8001),
               "farthest": jumping(32767 - exit_call), "subroutine": subroutine,
               **{f"switch{offset}": switching(offset) for offset in range(1, 5)}}
    refused = {"tooLong": sized(65536 - hooks), "huge": sized(8001 - hooks),
               "tooFar": jumping(32768 - exit_call)}
    (sandbox.folder / "Edge.class").write_bytes(assemble({**fitting, **refused}))
    snapshot = sandbox.folder / "edge.snapshot"
    sandbox.jspike("run", "-o", snapshot, "--agent", "tracing", "--",
                   *sandbox.java_command(jdk, "Edge", classpath=[sandbox.folder]),
                   status=len(fitting) + len(refused))
    assert sandbox.collapsed(snapshot, "--kind", "trace", "--count") == {
        ("Edge.main", ): 1, **{("Edge.main", f"Edge.{name}"): 1 for name in fitting}}
    overhead = sandbox.jspike("report", "overhead", snapshot).stdout
    for expected in ("Methods rewritten", "A traced call costs", "Edge.tooLong: it would pass the limit",
                     "Edge.huge: it would pass 8,000 bytes", "Edge.tooFar: a jump would pass"):
        assert expected in overhead


def test_javac_writes_the_same_bytes_under_tracing(sandbox, default_jdk):
    sources = sorted((ROOT / "tui/demo").rglob("*.java")) + sorted((ROOT / "tests/workloads").glob("T*.java"))
    snapshot = sandbox.folder / "javac.snapshot"

    def compile_into(name, *prefix):
        folder = sandbox.make_folder(name)
        sandbox.run(*prefix, default_jdk.tool("javac"), "-g", "-nowarn", "-d", folder, *sources)
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.class")}

    plain = compile_into("plain")
    assert len(plain) > 10
    assert compile_into("traced", BUILD / "jspike", "run", "-o", snapshot, "--agent", "tracing",
                        "--") == plain
    assert "com.sun.tools.javac" in sandbox.jspike("report", "hotspots", snapshot, "--kind", "trace").stdout


@pytest.mark.parametrize("jacoco_first", [True, False])
def test_beside_jacoco(sandbox, java, default_jdk, jacoco_first):
    with zipfile.ZipFile(JARS / "org.jacoco.agent.jar") as archive:
        jacoco = archive.extract("jacocoagent.jar", sandbox.folder)

    def coverage(name, *ours):
        file = sandbox.folder / name
        flags = [f"-javaagent:{jacoco}=destfile={file},sessionid=s,includes=Traced*", *ours]
        jvm = java(default_jdk, "Traced", flags=["-Xverify:all", *flags[::1 if jacoco_first else -1]])
        jvm.expect("ready")
        for restart in range(2):
            assert jvm.ask("construct 500") == "200" and jvm.ask("throwing 7") == "7"
            if ours:
                calls = sandbox.flushed(jvm, "--kind", "trace", "--count").leaves()
                assert calls["Traced$Base.<init>"] == 400 and calls["Traced.fail"] == 21
                jvm.api("startTracing")
        assert jvm.finish() == 0
        return sorted(file.read_bytes()[25:])  # after the session's times; classes come in any order

    assert coverage("traced.exec", f"-agentpath:{AGENT}=tracing") == coverage("plain.exec") != []


def test_loaders_that_pass_little_on(sandbox, java, jdk):
    jvm = java(jdk, "Loaders", agent="call_counting")
    jvm.expect("42")
    assert jvm.ask(r"java\..*") == "42"
    assert jvm.ask(r"java\.lang\.Object|java\.util\..*") == "42"
    assert sandbox.flushed(jvm, "--kind", "calls")["Loaders$Guest.getAsInt", ] == 2
    assert any("Loaders$Guest" in line and "class loader" in line
               for line in jvm.api("getStatus")["rewriting"]["skipped"])


def test_stopping_and_detaching_restore_the_classes(sandbox, java, default_jdk):
    """An agent that comes after ours is handed what we made of a class."""
    if default_jdk.release == 8:
        pytest.skip("JDK 8's jcmd cannot load an agent")
    manifest = "Agent-Class: Loaders\nCan-Retransform-Classes: true\n"
    watcher = write_jar(sandbox.folder / "watcher.jar", {"META-INF/MANIFEST.MF": manifest})
    jvm = java(default_jdk, "Loaders", agent="call_counting")
    jvm.expect("42")
    sandbox.run(default_jdk.tool("jcmd"), jvm.pid, "JVMTI.agent_load", watcher)
    assert jvm.ask("seen") == "hooks"
    jvm.api("stopCpuProfiling")
    assert jvm.ask("seen") == "original"
    jvm.api("startTracing")
    assert jvm.ask("seen") == "hooks"
    sandbox.jspike("detach", jvm.pid)
    assert jvm.ask("seen") == "original"


def test_nothing_is_defined_until_a_mode_is_started(sandbox, default_jdk):
    def loads(options):
        command = sandbox.java_command(default_jdk, "Hello", agent=options, flags=["-verbose:class"])
        return sandbox.run(*command).stdout

    assert "java.lang.Jspike" not in loads("")
    assert "java.lang.JspikeCounter" in loads("call_counting")
