#include "ui/form/pages.h"

#include <QFileDialog>

#include "core/base/text.h"
#include "core/experiment/restructure.h"
#include "ui/form/contents_rows.h"
#include "ui/form/new_entries.h"
#include "ui/form/typed_values.h"
#include "ui/text.h"

namespace launchlab {
namespace {

QStringList namesIn(const experiment::Written& table) {
  QStringList names;
  for (const experiment::Written& entry : table.children) names << qt(entry.key);
  return names;
}

void addNamedValues(FormPage& page, const QString& noun, const QString& explanation) {
  const bool areParameters = page.path()[0] == "params";
  page.addHeading(areParameters ? "Parameters" : "Defines", explanation);
  for (const experiment::Written& entry : page.model().at(page.path()).children) {
    const experiment::KeyPath path = page.path() / entry.key;
    const auto remark = [&page, path, areParameters]() -> QString {
      const experiment::Written& small = page.model().at({"simulator", path[1]});
      if (areParameters && small.exists()) return "The simulator uses " + qt(small.text) + ".";
      const experiment::Plan* plan = page.model().plan();
      if (plan == nullptr || page.model().at(path).kind != experiment::Written::Kind::Text) return {};
      return "= " +
             qt(areParameters ? experiment::formatScalar(plan->parameters.at(path[1])) : plan->defines.at(path[1]));
    };
    FormField* name = page.makeNameField("Name of " + qt(entry.key), path);
    name->setFixedWidth(page.fontMetrics().height() * 10);
    FormField* value =
        page.makeField({.name = "Value of " + qt(entry.key), .path = path, .required = true, .remark = remark});
    value->addBeside(page.makeRemover("Remove", "Remove " + qt(entry.key), path));
    page.addPair(name, value);
  }
  page.addAdder(noun, areParameters ? "size" : "NAME", "1");
}

void addHostSide(FormPage& page) {
  page.addHeading("The host's side", "Change these to repeat what your program does before the launch.");
  page.addChoice("Host array", "host",
                 {{"On the heap: malloc, new or a vector", "\"heap\""},
                  {"Pinned: cudaMallocHost", "\"pinned\""},
                  {"On the stack", "\"stack\""}});
  page.addField({.name = "Its size in bytes", .path = page.path() / "host_bytes", .hint = "the same as the buffer"});
  page.addField({.name = "Bytes copied", .path = page.path() / "copy_bytes", .hint = "the whole buffer"});
  page.addChoice("Before the copy", "zero_first", {{"Nothing is done", "false"}, {"The buffer is cleared", "true"}});
  page.addChoice("The kernel gets", "pointer",
                 {{"The device pointer", "\"device\""},
                  {"The host array's address, after a copy to it", "\"host-array\""},
                  {"The host array: nothing is on the device", "\"host\""}});
}

void addBuffer(FormPage& page) {
  page.addHeading("Buffer " + qt(page.path()[1]), {}, page.makeRemover("Remove this buffer", {}, page.path()));
  page.addRow("Name", page.makeNameField("Name", page.path()));
  QStringList types;
  for (const std::string& type : experiment::bufferTypeNames()) types << qt(type);
  page.addField({.name = "Type", .path = page.path() / "type", .choices = types, .required = true, .remark = [] {
                   return "For a struct, list its fields:  pos: float32[3], id: int32";
                 }});
  const auto size = [&page]() -> QString {
    const experiment::BufferPlan* buffer =
        page.model().plan() != nullptr ? page.model().plan()->findBuffer(page.path()[1]) : nullptr;
    if (buffer == nullptr) return {};
    return qt(counted(experiment::elementCount(buffer->shape), "element") + ", " + formatBytes(buffer->bytes())) +
           (buffer->shape.size() == 1 ? ". For a matrix, write  rows, columns" : "");
  };
  page.addField({.name = "Shape", .path = page.path() / "shape", .hint = "n", .required = true, .remark = size});
  addContents(page, "Starts as", page.path() / "init");
  addContents(page, "Should end as", page.path() / "expect");
  for (const auto& [name, key] : {std::pair{"Relative tolerance", "rtol"}, {"Absolute tolerance", "atol"}}) {
    FormField* field =
        page.makeField({.name = name, .path = page.path() / key, .hint = key[0] == 'a' ? "0, or auto" : "0"});
    QLabel* label = page.addRow(name, field);
    page.onRefresh([&page, field, label, own = page.path() / key] {
      const bool matters =
          page.model().at(page.path() / "expect").exists() || page.model().at(own).exists() || field->hasFocus();
      field->setVisible(matters);
      label->setVisible(matters);
    });
  }
  addHostSide(page);
}

void addArguments(FormPage& page) {
  const experiment::KeyPath args = page.path() / "args";
  const std::optional<std::vector<std::string>> known = page.model().parametersOf(page.path());
  const std::vector<std::string> parameters = known.value_or(std::vector<std::string>{});
  const size_t rows = std::max(parameters.size(), page.model().at(args).items().size());
  QPushButton* match = makeFormButton(known ? "Match the kernel's parameters" : "Add an argument", {}, [=, &page] {
    page.model().change("match the arguments", [&](const std::string& text) {
      return known ? withArgumentsFor(text, page.path(), parameters)
                   : experiment::withValue(text, args / std::to_string(rows), "0");
    });
  });
  page.addHeading("Arguments",
                  known && rows == 0
                      ? "The kernel takes none."
                      : "A buffer, null, a number, a formula, or a struct's fields in braces: {x, n, 0.5}",
                  match);
  page.onRefresh(
      [=, &page] { match->setVisible(!known || page.model().at(args).items().size() != parameters.size()); });

  for (size_t i = 0; i < rows; ++i) {
    const experiment::KeyPath path = args / std::to_string(i);
    const bool isDeclared = i < parameters.size();
    const bool takesBuffer = isDeclared && isPointer(parameters[i]);
    const auto read = [&page, path, args, i] {
      const std::vector<experiment::Written> given = page.model().at(args).items();
      return i < given.size() ? typedForm(path, given[i]) : "";
    };
    const auto write = [=, &page](std::string text, const std::string& typed) {
      if (page.model().at(args).items().size() < i)
        text = withArgumentsFor(text, page.path(), {parameters.begin(), parameters.begin() + i});
      return experiment::withValue(text, path, tomlOfTyped(path, typed, page.model().takesStruct(path)));
    };
    FormField* field = page.makeField({.name = QString("Argument %1").arg(i + 1),
                                       .path = path,
                                       .hint = "missing",
                                       .choices = takesBuffer ? namesIn(page.model().root()["buffers"]) << "null"
                                                              : namesIn(page.model().root()["params"]),
                                       .required = true,
                                       .read = read,
                                       .write = write});
    if (!isDeclared) field->addBeside(page.makeRemover("Remove", QString("Remove argument %1").arg(i + 1), path));
    const QString other = known ? QString("One too many") : QString("Argument %1").arg(i + 1);
    QLabel* label = page.addRow(isDeclared ? qt(parameters[i]) : other, field);
    if (isDeclared) label->setFont(codeFont());
    field->focusProxy()->setAccessibleDescription(label->text());
  }
}

void addLaunch(FormPage& page) {
  QPushButton* remove = page.makeRemover("Remove this launch", {}, page.path());
  page.onRefresh([&page, remove] { remove->setEnabled(page.model().root()["launch"].children.size() > 1); });
  page.addHeading(QString("Launch %1").arg(qt(page.path()[1]).toInt() + 1), {}, remove);
  QStringList kernels;
  for (const experiment::ListedKernel& kernel : page.model().kernels()) kernels << qt(kernel.name);
  const auto place = [&page]() -> QString {
    const experiment::ListedKernel* kernel = page.model().kernelOf(page.path());
    return kernel == nullptr ? ""
                             : qt(std::filesystem::path(kernel->file).filename()) + ", line " + commas(kernel->line);
  };
  page.addField({.name = "Kernel",
                 .path = page.path() / "kernel",
                 .choices = kernels,
                 .applies = Binding::Applies::WhenFinished,
                 .required = true,
                 .remark = place});
  page.addField(
      {.name = "Threads per block", .path = page.path() / "block", .hint = "256  or  16, 16", .required = true});
  page.addField(
      {.name = "Blocks in the grid", .path = page.path() / "grid", .hint = "ceil_div(n, block.x)", .required = true});
  page.addField({.name = "Shared bytes", .path = page.path() / "shared", .hint = "0"});
  addArguments(page);
}

void addSymbols(FormPage& page) {
  page.addHeading("Symbols",
                  "__constant__ and __device__ variables to fill before the first launch, as "
                  "cudaMemcpyToSymbol does. Give each the name that it has in the source.");
  for (const experiment::Written& entry : page.model().at(page.path()).children) {
    FormField* name = page.makeNameField("Name of " + qt(entry.key), page.path() / entry.key);
    name->addBeside(page.makeRemover("Remove", "Remove " + qt(entry.key), page.path() / entry.key));
    page.addGap();
    page.addRow("Variable", name);
    const experiment::KeyPath symbol = page.path() / entry.key;
    addContents(page, qt(entry.key) + " starts as", entry["init"].exists() ? symbol / "init" : symbol);
  }
  page.addAdder("symbol", "variable", "\"zeros\"");
}

void addCompiler(FormPage& page) {
  page.addHeading("Compiler", "What you would give nvcc. Folders are relative to the experiment.");
  FormField* folders =
      page.addField({.name = "Include folders", .path = page.path() / "include", .hint = "such as include; ../common"});
  folders->addBeside(makeFormButton("Add a folder…", {}, [&page, folders] {
    const QString chosen =
        QFileDialog::getExistingDirectory(&page, "Choose a folder of headers", qt(page.model().folder()));
    if (chosen.isEmpty()) return;
    const QString others = folders->line().text();
    folders->enter(others + (others.isEmpty() ? "" : "; ") + QDir(qt(page.model().folder())).relativeFilePath(chosen));
  }));
  page.addField({.name = "Options", .path = page.path() / "options", .hint = "such as --use_fast_math"});
  page.addField({.name = "Most registers", .path = page.path() / "max_registers", .hint = "no limit"});
}

}  // namespace

FormPage* makeFormPage(FormModel& model, const experiment::KeyPath& path, FormPage::GoTo goTo) {
  auto* page = new FormPage(model, path, std::move(goTo));
  const std::string& table = path[0];
  if (table == "params")
    addNamedValues(*page, "parameter",
                   "Named numbers, such as a size. Shapes, launches and arguments can use them in "
                   "formulas: ceil_div(n, 256).");
  if (table == "defines")
    addNamedValues(*page, "define",
                   "Each is compiled in, as -DNAME=value. The value can be a formula of the parameters.");
  if (table == "buffers") addBuffer(*page);
  if (table == "launch") addLaunch(*page);
  if (table == "symbols") addSymbols(*page);
  if (table == "compiler") addCompiler(*page);
  page->refresh();
  return page;
}

std::string outlineOfPage(const FormModel& model, const experiment::KeyPath& path) {
  std::string rows = joined(path, ".") + ":";
  if (path.size() == 1 && path[0] != "compiler") rows += namesIn(model.at(path)).join(',').toStdString();
  if (path[0] != "launch") return rows;
  const std::vector<std::string> parameters = model.parametersOf(path).value_or(std::vector<std::string>{});
  const size_t arguments = std::max(parameters.size(), model.at(path)["args"].items().size());
  return rows + joined(parameters, ",") + std::to_string(arguments);
}

}  // namespace launchlab
