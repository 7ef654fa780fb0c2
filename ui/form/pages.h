#pragma once

#include "ui/form/form_page.h"

namespace launchlab {

/// The page for {"params"}, {"buffers", "x"}, {"launch", "0"}, {"symbols"}, {"defines"} or {"compiler"}.
FormPage* makeFormPage(FormModel& model, const experiment::KeyPath& path, FormPage::GoTo goTo);

/// A page is made again when this differs, since its rows or their choices would.
std::string outlineOfPage(const FormModel& model, const experiment::KeyPath& path);

}  // namespace launchlab
