#include "views/view.h"

#include "analysis/liveness.h"
#include "analysis/subjects.h"
#include "views/subjects.h"

#define PROFILE_PANES &hotspots_pane, &call_tree_pane, &flame_pane, &callers_pane

/* clang-format off */
const struct tab tabs[TABS] = {
    [TAB_OVERVIEW] = { "Overview", "Over", KIND_CPU, STATE_GONE, 58,
        { { "CPU", 5 }, { "Heap", 2 }, { "Threads", 2 } }, { PROFILE_PANES } },
    [TAB_CPU] = { "CPU", "CPU", KIND_CPU, STATE_GONE, 28,
        { { "CPU", 1 } }, { PROFILE_PANES } },
    [TAB_THREADS] = { "Threads", "Thr", KIND_WALL, STATE_GONE, 22,
        { { "Threads", 1 } }, { &threads_pane, &stacks_pane, PROFILE_PANES } },
    [TAB_MEMORY] = { "Memory", "Mem", KIND_ALLOC, STATE_GONE, 64,
        { { "Heap", 3 }, { "Allocation", 2 }, { "GC paused", 1 }, { "Non-heap", 1 }, { "Classes", 1 } },
        { &allocation_pane, &leaks_pane, &objects_pane, PROFILE_PANES, &histogram_pane, &pools_pane,
          &pauses_pane }, 30 },
    [TAB_LOCKS] = { "Locks", "Locks", KIND_WALL, STATE_BLOCKED, 20,
        { { "Blocked threads", 1 } }, { &deadlocks_pane, &locks_pane, PROFILE_PANES } },
    [TAB_EXCEPTIONS] = { "Exceptions", "Exc", KIND_EXCEPTIONS, STATE_GONE, 28,
        { { "Exceptions", 1 } }, { &exceptions_pane, PROFILE_PANES } },
    [TAB_PROBES] = { "Probes", "Probes", KIND_PROBE_PREFIX "Databases", STATE_GONE, 22,
        { { CHART_PROBE_RATE, 1 } },
        { &probes_pane, &subjects_pane, &events_pane, &call_tree_pane, &flame_pane, &callers_pane } },
    [TAB_FINDINGS] = { "Findings", "Find", KIND_CPU, STATE_GONE, 22,
        { { "CPU", 1 } }, { &findings_pane, &spikes_pane, &summary_pane, &triggers_pane } },
};
/* clang-format on */
