#include "app/command_help.h"

#include "app/parser.h"
#include "core/base/text.h"

namespace launchlab {
namespace {

FlagHelp describeFlag(const CLI::Option& option) {
  FlagHelp flag{.help = option.get_description(), .required = option.get_required()};
  for (const std::string& name : option.get_snames()) flag.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) flag.names.push_back("--" + name);
  if (flag.names.empty()) {
    flag.value = option.get_name();
  } else if (option.get_items_expected_max() > 0) {
    // CLI11 adds what its checks allow: "TEXT:{warm,cold}".
    const std::string type = option.get_type_name();
    flag.value = type.substr(0, type.find(':'));
    if (const size_t open = type.find(":{"); open != notFound) {
      const std::string choices = type.substr(open + 2, type.find('}') - open - 2);
      for (const std::string_view choice : split(choices, ',')) flag.choices.emplace_back(choice);
      flag.value = joined(flag.choices, "|");
    }
  }
  return flag;
}

CommandHelp describeCommand(const CLI::App& command) {
  CommandHelp described{command.get_name(), command.get_description()};
  for (const CLI::Option* option : command.get_options())
    if (!option->get_group().empty()) described.flags.push_back(describeFlag(*option));
  return described;
}

}  // namespace

std::vector<CommandHelp> describeCommands() {
  Arguments unused;
  CLI::App app;
  defineParser(app, unused);
  std::vector<CommandHelp> commands{describeCommand(app)};
  for (const CLI::App* command : app.get_subcommands({}))
    if (!command->get_group().empty()) commands.push_back(describeCommand(*command));
  return commands;
}

}  // namespace launchlab
