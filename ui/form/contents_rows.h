#pragma once

#include "ui/form/form_page.h"

namespace launchlab {

/// The rows that choose what a buffer or symbol starts with, or with "expect" as its key what it should end with.
void addContents(FormPage& page, const QString& name, const experiment::KeyPath& path);

}  // namespace launchlab
