#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>

#include "tests/ui/editor_fixture.h"

namespace launchlab::test {
using namespace engine;

class Form : public Editing {
 protected:
  static constexpr const char* program =
      "struct Step { float by; int n; };\n"
      "__global__ void scale(const float* x, float* y, int n) {\n"
      "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
      "  if (i < n) y[i] = 2 * x[i];\n"
      "}\n\n"
      "__global__ void shift(float* y, Step step) {\n"
      "  if (threadIdx.x < step.n) y[threadIdx.x] += step.by;\n"
      "}\n";
  static constexpr const char* commented =
      "# Mine\nformat = 1\nsource = 'k.cu'\n\n[params]\nn   =   4  # small\n\n"
      "[buffers.x]  # the input\ntype = 'float32'\nshape = ['n']\ninit = 'iota' # counts\n\n"
      "[buffers.y]\ntype = 'float32'\nshape = ['n']\ninit = 'none'\n\n"
      "# The launch\n[[launch]]\nkernel = 'scale'\nblock = 32\ngrid = 'ceil_div(n, 32)'\n"
      "args = [\n  'x', # in\n  'y', # out\n  'n',\n]\n";

  void openForm(const std::string& text = commented) {
    folder.write("k.cu", program);
    launch(false);
    ui->open(folder.write("e.toml", text));
    ui->click("Edit buffers and arguments…");
    WindowDriver::waitUntil([&] { return ui->shows("Done") && ui->widget("Done")->isActiveWindow(); });
  }

  void page(const QString& title) {
    auto* list = ui->find<QListWidget>("Parts of the experiment");
    const QRect place = list->visualItemRect(list->findItems(title, Qt::MatchStartsWith).at(0));
    ui->click("Parts of the experiment", place.center());
    ui->settle();
  }

  void enter(const QString& field, const QString& words) {
    ui->type(field, words);
    ui->press(Qt::Key_Return);
    ui->settle();
  }

  void press(const QString& button) {
    ui->click(button);
    ui->settle();
  }

  void closeForm() {
    press("Done");
    ui->window().activateWindow();
    WindowDriver::waitUntil([&] { return ui->window().isActiveWindow(); });
  }

  [[nodiscard]] std::string text() const { return ui->bench().documents.current()->file().text; }
};

TEST_F(Form, AChangeTouchesOnlyItsValueAndIsUndoneInOneStep) {
  openForm();
  ui->type("Shape", "n, 2");
  EXPECT_EQ(text(), replaced(commented, "['n']", "[\"n\", 2]"));
  EXPECT_THAT(ui->text("Shape note"), HasSubstr("8 elements"));
  ui->press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(text(), commented);
  EXPECT_EQ(ui->text("Shape"), "n");
  page("Launch 1");
  ui->type("Argument 2", "y + 1");
  EXPECT_EQ(text(), replaced(commented, "'y', #", "\"y + 1\", #"));
}

TEST_F(Form, RenamingTakesTheUsesAlong) {
  openForm();
  enter("Name", "y");
  EXPECT_THAT(ui->text("Name note"), HasSubstr("already in use"));
  enter("Name", "input");
  EXPECT_EQ(ui->text("Name"), "input");
  page("Parameters");
  enter("Name of n", "count");
  ui->type("Value of count", "1,000");
  EXPECT_THAT(text(), AllOf(HasSubstr("count   =   1000  # small"), HasSubstr("[buffers.input]  # the input"),
                            HasSubstr("'input', # in"), HasSubstr("ceil_div(count, 32)")));
  closeForm();
  EXPECT_THAT(ui->text("Launch as code"), HasSubstr("<<<32, 32>>>"));
}

TEST_F(Form, AMistakeIsShownByItsFieldAndWhatWasTypedStays) {
  openForm();
  ui->type("Shape", "m");
  EXPECT_THAT(ui->text("Shape note"), HasSubstr("'m' is not defined"));
  ui->type("Shape", "n");
  ui->choose("Starts as", "A list");
  ui->type("Starts as value", "1 2 x");
  EXPECT_THAT(ui->text("Starts as value note"), HasSubstr("'x' is not a number"));
  page("Buffer y");
  page("Buffer x");
  EXPECT_EQ(ui->text("Starts as value"), "1 2 x");
  page("Compiler");
  press("Done");
  EXPECT_THAT(ui->text("Form status"), HasSubstr("has not been applied"));
  ui->type("Starts as value", "1 2 3 4.5");
  ui->choose("Starts as", "Zeros");
  ui->choose("Starts as", "A list");
  EXPECT_THAT(text(), HasSubstr("init = [1, 2, 3, 4.5] # counts"));
  closeForm();
  EXPECT_FALSE(ui->shows("Done"));
}

TEST_F(Form, DataAndExpectedOutputsAreChosenPreviewedAndChecked) {
  openForm();
  ui->choose("Starts as", "A data file");
  WindowDriver::answerFileDialog(folder.write("data/short.csv", "1,2,3\n"), [&] { ui->click("Starts as file"); });
  EXPECT_THAT(text(), HasSubstr("init = \"data/short.csv\""));
  EXPECT_THAT(ui->text("Starts as note"), AllOf(HasSubstr("short.csv"), HasSubstr("3")));
  ui->widget("Done")->activateWindow();
  folder.write("x.csv", "5,6,7,8\n");
  ui->type("Starts as value", "x.csv");
  EXPECT_EQ(ui->text("Starts as note"), "5,  6,  7,  8");
  page("Buffer y");
  ui->choose("Should end as", "A list");
  ui->type("Should end as value", "10, 12, 14, 16.5");
  closeForm();
  ui->run();
  EXPECT_EQ(ui->bench().verdict.whole().status, Status::WrongResult);
  ui->press(Qt::Key_B, Qt::ControlModifier);
  WindowDriver::waitUntil([&] { return ui->shows("Done") && ui->widget("Done")->isActiveWindow(); });
  page("Buffer y");
  ui->type("Absolute tolerance", "0.5");
  closeForm();
  ui->run();
  EXPECT_EQ(ui->bench().verdict.whole().verified, Verified::Full);
  EXPECT_EQ(ui->bench().verdict.whole().status, Status::Ok);
}

TEST_F(Form, NewDataIsNotComparedWithWhatTheOldGave) {
  openForm(replaced(commented, "init = 'none'\n", "init = 'none'\nexpect = 'baseline'\n"));
  ui->choose("Starts as", "Random");
  closeForm();
  ui->type("Block x", "64");
  ui->run();
  EXPECT_EQ(ui->bench().verdict.whole().status, Status::Ok);
  EXPECT_EQ(ui->bench().verdict.whole().verified, Verified::None);
  ui->press(Qt::Key_S, Qt::ControlModifier);
  ui->type("Block x", "96");
  ui->run();
  EXPECT_EQ(ui->bench().verdict.whole().verified, Verified::Full);
}

TEST_F(Form, ANewBufferCanHoldStructsFilledByAFormula) {
  openForm();
  press("Add a buffer");
  keys("points");
  ui->press(Qt::Key_Tab);
  ui->settle();
  keys("pos: float32[2], id: int32");
  ui->choose("Starts as", "A formula");
  ui->type("Starts as value", "i * n");
  ui->type("Starts as option", "2");
  EXPECT_THAT(text(),
              HasSubstr("[buffers.points]\ntype = { pos = \"float32[2]\", id = \"int32\" }\nshape = [\"n\"]\n"));
  EXPECT_THAT(ui->text("Starts as note"), HasSubstr("0,  8,  16,  24"));
  press("Remove this buffer");
  EXPECT_EQ(text(), commented);
}

TEST_F(Form, ItOpensOnAWrongArgumentCountAndMendsIt) {
  openForm(replaced(commented, "  'n',\n", ""));
  EXPECT_EQ(ui->widget("Argument 3")->accessibleDescription(), "int n");
  EXPECT_THAT(ui->text("Form status"), HasSubstr("takes 3"));
  press("Match the kernel's parameters");
  EXPECT_EQ(text(), replaced(commented, "'n',\n", "\"n\",\n"));
  EXPECT_THAT(ui->text("Form status"), HasSubstr("This will launch"));
}

TEST_F(Form, ALaunchIsAddedWithAStructAndRemoved) {
  openForm();
  press("Add a launch");
  EXPECT_EQ(ui->text("Kernel"), "shift");
  EXPECT_EQ(ui->text("Argument 1"), "y");
  EXPECT_THAT(ui->text("Argument 2 note"), HasSubstr("Step"));
  enter("Argument 2", "0.5f, n");
  EXPECT_THAT(text(), HasSubstr("args = [\"y\", [0.5, \"n\"]]"));
  EXPECT_THAT(ui->text("Form status"), HasSubstr("This will launch"));
  press("Remove this launch");
  EXPECT_EQ(text(), std::string(commented) + "\n");
}

TEST_F(Form, DefinesSymbolsAndOptionsNeedNoToml) {
  openForm();
  page("Defines");
  press("Add a define");
  keys("TILE");
  ui->press(Qt::Key_Return);
  ui->settle();
  ui->type("Value of TILE", "n * 2");
  EXPECT_EQ(ui->text("Value of TILE note"), "= 8");
  ui->press(Qt::Key_PageDown, Qt::ControlModifier);
  ui->settle();
  ui->type("Include folders", "my headers; ..");
  ui->type("Options", "--use_fast_math -DA=1");
  page("Symbols");
  press("Add a symbol");
  enter("Name of variable", "weights");
  ui->choose("weights starts as", "Counting");
  EXPECT_THAT(text(), AllOf(HasSubstr("TILE = \"n * 2\""), HasSubstr("include = [\"my headers\", \"..\"]"),
                            HasSubstr("options = [\"--use_fast_math\", \"-DA=1\"]"), HasSubstr("weights = \"iota\"")));
}

TEST_F(Form, EveryControlHasANameAndTabReachesIt) {
  openForm();
  const QWidget* form = ui->widget("Done")->window();
  EXPECT_TRUE(form->width() <= 1280 && form->height() <= 720);
  for (const char* title : {"Parameters", "Buffer x", "Launch 1", "Symbols", "Defines", "Compiler"}) {
    page(title);
    std::set<QString> reached;
    for (int presses = 0; presses < 30; ++presses) {
      ui->press(Qt::Key_Tab);
      reached.insert(QApplication::focusWidget()->accessibleName());
    }
    EXPECT_FALSE(reached.contains("")) << title;
    for (const QWidget* control : form->findChildren<QWidget*>()) {
      const bool isControl = control->inherits("QPushButton") || control->inherits("QComboBox");
      if (!isControl || !control->isVisible() || !control->isEnabled()) continue;
      EXPECT_TRUE(reached.contains(control->accessibleName())) << control->accessibleName().toStdString();
    }
  }
  EXPECT_EQ(text(), commented);
}

}  // namespace launchlab::test
