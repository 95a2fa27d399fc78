"""Every group, by name, in the order in which they run."""

import extension_groups
import filter_groups
import gradient_groups
import pad_groups

GROUPS = {
    group.name: group
    for module in (pad_groups, extension_groups, gradient_groups, filter_groups)
    for group in module.GROUPS
}
