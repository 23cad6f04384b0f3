package jspike.api;

import java.util.Objects;

/**
 * Lets a program profile itself. Each method runs the agent's command of the same name, on the calling thread,
 * and returns when it is done. Any thread may call.
 *
 * <p>A command that the agent refuses throws IllegalArgumentException. One that fails, or finds no agent, throws
 * IllegalStateException. Both name the cause.
 */
public final class Controller {
    /** How allocations are recorded. */
    public enum AllocationMode {
        COUNTING("counting"),
        EXACT_STACKS("exactStacks"),
        SAMPLED_STACKS("sampledStacks"),
        HEAP_SAMPLING("heapSampling");

        private final String word;

        AllocationMode(String word) {
            this.word = word;
        }
    }

    /** Succeeds with or without the agent. */
    public Controller() {}

    /** Whether the agent is in this JVM, and recording. */
    public static boolean isAvailable() {
        return Agent.tryToBind() && Agent.time() >= 0;
    }

    /** Begins a span, for try-with-resources. */
    public Span span(String name) {
        return new Span(name);
    }

    /** Runs any command. Its parameters and its answer are JSON objects. */
    public String call(String command, String parameters) {
        return Agent.call(Objects.requireNonNull(command, "command"), parameters == null ? "{}" : parameters, null);
    }

    /** The status, as JSON. */
    public String getStatus() {
        return call("getStatus", null);
    }

    public void startSampling() {
        startSampling(null);
    }

    /** The settings are lines of key=value, here and below. With null, the application's own apply. */
    public void startSampling(String settings) {
        call("startSampling", object("settings", settings));
    }

    public void startAsyncSamplingCpu(String settings) {
        call("startAsyncSamplingCpu", object("settings", settings));
    }

    public void startAsyncSamplingPeriodic(String settings) {
        call("startAsyncSamplingPeriodic", object("settings", settings));
    }

    public void startTracing() {
        startTracing(null);
    }

    /** Calls that are under way, such as the caller's own, are not traced. */
    public void startTracing(String settings) {
        call("startTracing", object("settings", settings));
    }

    public void startCallCounting() {
        call("startCallCounting", null);
    }

    public void stopCpuProfiling() {
        call("stopCpuProfiling", null);
    }

    public void clearCpuData() {
        call("clearCpuData", null);
    }

    public void startAllocationRecording(AllocationMode mode) {
        call("startAllocationRecording", object("mode", mode.word));
    }

    /** Records the exact stack of every object of sizeLimit bytes or more, and of each N-th smaller one. */
    public void startAllocationRecording(int recordEach, int sizeLimit) {
        call("startAllocationRecording",
                "{\"mode\":\"exactStacks\",\"recordEach\":" + recordEach + ",\"sizeLimit\":" + sizeLimit + "}");
    }

    public void stopAllocationRecording() {
        call("stopAllocationRecording", null);
    }

    public void clearAllocationData() {
        call("clearAllocationData", null);
    }

    public void startMonitorProfiling() {
        call("startMonitorProfiling", null);
    }

    public void stopMonitorProfiling() {
        call("stopMonitorProfiling", null);
    }

    public void clearMonitorData() {
        call("clearMonitorData", null);
    }

    public void startExceptionProfiling() {
        call("startExceptionProfiling", null);
    }

    public void stopExceptionProfiling() {
        call("stopExceptionProfiling", null);
    }

    public void clearExceptions() {
        call("clearExceptions", null);
    }

    public void startStackTelemetry() {
        call("startStackTelemetry", null);
    }

    public void stopStackTelemetry() {
        call("stopStackTelemetry", null);
    }

    public void clearCharts() {
        call("clearCharts", null);
    }

    /** The mode is on, off or auto. The probe's name may hold wildcards. */
    public void setProbeActivityMode(String probe, String mode) {
        call("setProbeActivityModes", object(probe, Objects.requireNonNull(mode, "mode")));
    }

    public String getTriggers() {
        return Agent.call("getTriggers", "{}", "triggers");
    }

    public void setTriggers(String triggers, boolean append) {
        call("setTriggers", "{\"triggers\":" + quote(triggers) + ",\"append\":" + append + "}");
    }

    /** The description may be null. */
    public void advanceGeneration(String description) {
        call("advanceGeneration", object("description", description));
    }

    public void forceGc() {
        call("forceGc", null);
    }

    /** Returns the file's path, as the next two do. */
    public String capturePerformanceSnapshot() {
        return Agent.call("capturePerformanceSnapshot", "{}", "path");
    }

    public String captureMemorySnapshot() {
        return Agent.call("captureMemorySnapshot", "{}", "path");
    }

    public String captureHprofSnapshot() {
        return Agent.call("captureHprofSnapshot", "{}", "path");
    }

    private static String object(String key, String value) {
        return value == null ? "{}" : "{" + quote(key) + ":" + quote(value) + "}";
    }

    private static String quote(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char each : text.toCharArray()) {
            if (each < ' ' || each == '"' || each == '\\') {
                json.append("\\u00").append(Character.forDigit(each >> 4, 16));
                json.append(Character.forDigit(each & 15, 16));
            } else {
                json.append(each);
            }
        }
        return json.append('"').toString();
    }
}
