#pragma once

#include <QWidget>

#include "ui/model/gpu_hosts.h"

namespace launchlab {

/// Adds GPU hosts, and lists them with their GPUs or their problems. The window stays usable meanwhile.
void showHostsDialog(GpuHosts& hosts, const Machine& machine, QWidget* window);

}  // namespace launchlab
