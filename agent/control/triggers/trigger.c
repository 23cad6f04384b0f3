#include "control/triggers/trigger.h"

#include <string.h>

void trigger_release(struct trigger *trigger)
{
    if (!trigger || atomic_fetch_sub(&trigger->holders, 1) > 1)
        return;
    for (size_t i = 0; i < trigger->actions.count; i++)
        free(trigger->actions.items[i].text);
    array_release(&trigger->actions);
    buffer_release(&trigger->text);
    free(trigger->heading);
    free(trigger);
}

void trigger_set_release(struct trigger_set *set)
{
    while (set->count)
        trigger_release(set->items[--set->count]);
}

bool trigger_acts_at(const struct trigger *trigger, enum trigger_phase phase)
{
    for (size_t i = 0; i < trigger->actions.count; i++)
        if (trigger->actions.items[i].phase == phase)
            return true;
    return false;
}

bool action_saves_file(const struct trigger_action *action)
{
    return action->command && strstr(action->command->name, "Snapshot");
}

bool action_saves_heap(const struct trigger_action *action)
{
    return action_saves_file(action) && !strstr(action->command->name, "Performance");
}
