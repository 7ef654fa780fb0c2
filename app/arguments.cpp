#include "app/arguments.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <sstream>

#include "app/output.h"
#include "app/parser.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/experiment/draft/draft.h"
#include "core/experiment/story.h"
#include "core/report/report.h"

namespace launchlab {
namespace {

uint64_t parseCount(const std::string& flag, std::string_view text) {
  const auto value = parseNumber<uint64_t>(trimmed(text));
  if (!value) throw InputError(fmt::format("{}: '{}' is not a whole number from 0 to 2^64 - 1.", flag, text));
  return *value;
}

void addCount(CLI::App& command, const std::string& flag, std::optional<uint64_t>& target, const char* unit,
              const char* help) {
  command
      .add_option_function<std::string>(
          flag, [&target, flag](const std::string& text) { target = parseCount(flag, text); }, help)
      ->type_name(unit);
}

void addAxes(CLI::App& command, const std::string& flag, std::optional<Dim3>& target, const char* help,
             uint64_t omitted = 1) {
  const auto parse = [&target, flag, omitted](const std::string& text) {
    const std::vector<std::string_view> parts = split(text, ',');
    if (contains(text, "x"))
      throw InputError(fmt::format("{}: separate the numbers of '{}' with commas, as in 32,8.", flag, text));
    if (parts.size() > 3) throw InputError(fmt::format("{}: '{}' has more than three numbers.", flag, text));
    target = {omitted, omitted, omitted};
    for (size_t axis = 0; axis < parts.size(); ++axis) (*target)[axis] = parseCount(flag, parts[axis]);
  };
  command.add_option_function<std::string>(flag, parse, help)->type_name("X[,Y[,Z]]");
}

CLI::Option* addRepeatable(CLI::App& command, const char* flag, std::vector<std::string>& target, const char* unit,
                           const char* help) {
  return command.add_option(flag, target, help)
      ->type_name(unit)
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void addPlaceFlag(CLI::App& command, Arguments& arguments, const std::vector<std::string>& places) {
  const auto setPlace = [&](const std::string& place) {
    using enum engine::RunOn;
    arguments.on = std::map<std::string, engine::RunOn>{{"auto", Auto}, {"gpu", Gpu}, {"sim", Simulator}}.at(place);
  };
  command.add_option_function<std::string>("--on", setPlace, "Where to run")->check(CLI::IsMember(places));
}

void addSetupFlags(CLI::App& command, Arguments& arguments) {
  addPlaceFlag(command, arguments, {"auto", "gpu", "sim"});
  command.add_option("--device", arguments.device, "gpu0, part of a card's name, or sm_86")->type_name("NAME");
  command.add_option("--cuda", arguments.runtime, "Which runtime's error names to give")
      ->check(CLI::IsMember({12, 13}));
  addRepeatable(command, "--set", arguments.parameters, "NAME=VALUE", "Replace a parameter; repeatable");
  LaunchFlags& launch = arguments.launch;
  command.add_option("--launch", launch.index, "Which launch the next flags change, from 0")->type_name("N");
  addAxes(command, "--grid", launch.grid, "Blocks in the grid");
  addAxes(command, "--block", launch.block, "Threads in a block");
  addCount(command, "--shared", launch.shared, "BYTES", "Dynamic shared memory for each block");
  command.add_flag("--opt-in", launch.optIn, "Raise the kernel's dynamic shared memory limit");
  command.add_option("--carveout", launch.carveout, "Preferred shared memory carve-out, 0 to 100; -1 for the default")
      ->type_name("PERCENT")
      ->check(CLI::Range(-1, 100).description(""));
  addAxes(command, "--cluster", launch.cluster, "Blocks in a cluster");
  command.add_flag("--non-portable-cluster", launch.nonPortableCluster, "Opt in to clusters of more than 8 blocks");
  command.add_flag("--cooperative", launch.cooperative, "Launch cooperatively");
}

void addKernelFlags(CLI::App& command, KernelFlags& kernel) {
  addCount(command, "--registers", kernel.registers, "N", "Without an experiment: registers for each thread");
  addCount(command, "--static-shared", kernel.staticShared, "BYTES", "Without an experiment: static shared memory");
  addCount(command, "--launch-bounds", kernel.launchBounds, "N", "Without an experiment: __launch_bounds__");
  addCount(command, "--param-bytes", kernel.parameterBytes, "BYTES", "Without an experiment: the parameters' size");
}

void addTimingFlags(CLI::App& command, RunFlags& run, double& timeout) {
  command.add_flag("--no-checks", run.unchecked,
                   "Skip the simulator's race and initialisation checks, also beside a GPU");
  command.add_flag("--estimate", run.estimates, "Estimate the time from a few simulated blocks, even with a GPU");
  command
      .add_option("--timeout", timeout,
                  fmt::format("Longest that a launch may take; 0 for no limit (default {})", timeout))
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 1e9).description(""));
  command
      .add_option_function<std::string>(
          "--cache", [&](const std::string& state) { run.coldCache = state == "cold"; },
          "The L2 cache's state before each timed launch (default warm)")
      ->check(CLI::IsMember({"warm", "cold"}));
}

void addSweepFlags(CLI::App& command, Arguments& arguments) {
  SweepFlags& sweep = arguments.sweep;
  addTimingFlags(command, arguments.run, sweep.timeoutSeconds);
  addRepeatable(command, "--over", sweep.axes, "NAME=VALUES",
                "Sweep this instead of [sweep]: 32,64,96 or 32..1024:32 or 32..1024*2; repeatable");
  addRepeatable(command, "--output", sweep.outputs, "FILE", "Save as .json, .csv or .t4.json; repeatable");
  command.add_option("--budget-seconds", sweep.budgetSeconds, "Search for this long instead of trying every point")
      ->type_name("SECONDS")
      ->check(CLI::Range(1e-3, 1e9).description(""));
  command.add_option("--budget-points", sweep.budgetPoints, "Search this many points instead of trying every one")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""));
  command.add_option("--seed", sweep.seed, "For the search (default 1)")->type_name("N");
  command.add_option("--gpus", sweep.gpus, "Share the points among these GPUs of one model")
      ->type_name("all|ID,ID...")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  command.add_flag("--slurm", sweep.usesSlurm, "Share the points among all the GPUs of this Slurm allocation");
  command.add_flag("--resume", sweep.resumes, "Keep the points that the --output file already has");
  command.add_flag("--verify-all", sweep.verifiesAll, "On the simulator, verify every point however long it takes");
  command.add_flag("--why", sweep.profilesAll, "Say in the JSON why every point takes its time, not only the best");
}

void addRunFlags(CLI::App& command, RunFlags& run, ProgramFlags& program) {
  addTimingFlags(command, run, run.timeoutSeconds);
  command.add_flag("--partial", run.partial, "On the simulator, run only a spread of the blocks");
  command.add_flag("--find-cause", run.findsCause, "Replay a faulting or wrong run on the simulator");
  command.add_flag("--no-timing", run.untimed, "Launch once and verify, without timing");
  command.add_option("--runs", run.runs, "Run this many times and report the last")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""));
  command.add_option("--save-outputs", run.outputFolder, "Keep a program's files, or each output as NAME.npy, here")
      ->type_name("DIR");
  CLI::Option* each = command.add_flag("--each", program.each, "Run every source as a program of its own");
  command.add_option("--table", program.table, "With --each: save a row for each")->type_name("FILE.csv")->needs(each);
  command.add_option("--expect", program.expectedOutput, "What a program should print")->type_name("FILE");
}

void addDebugFlags(CLI::App& command, DebugFlags& debug, RunFlags& run) {
  const auto parseLine = [&](const std::string& text) {
    const size_t colon = text.rfind(':');
    debug.stop.file = colon != notFound ? text.substr(0, colon) : "";
    debug.stop.line = parseNumber<int>(text.substr(colon + 1)).value_or(0);
    if (debug.stop.line < 1)
      throw InputError(fmt::format("--line: '{}' is not a line such as 12 or tile.cuh:12.", text));
  };
  command.add_option_function<std::string>("--line", parseLine, "Stop before this line")
      ->type_name("[FILE:]N")
      ->required();
  command.add_option("--visit", debug.stop.visit, "At the warp's K-th coming to it (default 1)")
      ->type_name("K")
      ->check(CLI::Range(int64_t{1}, INT64_MAX).description(""));
  addAxes(command, "--in-block", debug.block, "Which block (default 0)", 0);
  command.add_option("--warp", debug.stop.warp, "Which of its warps (default 0)")
      ->type_name("W")
      ->check(CLI::Range(0, 31).description(""));
  command.add_option("--timeout", run.timeoutSeconds, "Longest that a launch may take (default 60)")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 1e9).description(""));
}

void addExplainFlags(CLI::App& command, Arguments& arguments) {
  command.add_option("text", arguments.paste.words, "The text, or a file that holds it; standard input by default")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  command.add_option("--device", arguments.device, "The card to judge launches against")->type_name("NAME");
  command.add_option("--cuda", arguments.runtime, "The program's runtime")->check(CLI::IsMember({12, 13}));
  addRepeatable(command, "--set", arguments.parameters, "NAME=VALUE", "A name that the text leaves open; repeatable");
}

void addCardFlags(CLI::App& command, PasteFlags& paste) {
  CLI::Option* add =
      command.add_option("--add", paste.cardsToAdd, "Keep the cards in deviceQuery's output; - for standard input");
  add->type_name("FILE");
  command.add_option("--remove", paste.cardToRemove, "Remove a card of your own")->type_name("NAME")->excludes(add);
}

void addWindowFlags(CLI::App& command, WindowFlags& window) {
  command.add_flag("--run", window.run, "Run it at once");
  command.add_flag("--sweep", window.sweep, "Sweep it at once");
  command.add_flag("--present", window.presents, "Start in presentation mode");
  command.add_flag("--hide-diagnosis", window.hidesDiagnosis, "Show the symptoms only, until Reveal is pressed");
  command.add_option("--step", window.step, "Set up this step of the story, counting from 1")
      ->type_name("N")
      ->check(CLI::Range(1, 10'000).description(""));
  command.add_option("--view", window.view, "The view to show")->check(CLI::IsMember(experiment::viewKeywords()));
  command.add_option("--theme", window.theme, "Colours")->check(CLI::IsMember({"light", "dark"}));
  const auto parseSize = [&](const std::string& text) {
    const size_t cross = text.find('x');
    window.width = parseNumber<int>(text.substr(0, cross)).value_or(0);
    window.height = cross == std::string::npos ? 0 : parseNumber<int>(text.substr(cross + 1)).value_or(0);
    if (std::min(window.width, window.height) < 200 || std::max(window.width, window.height) > 10'000)
      throw InputError(fmt::format("--size: '{}' is not a size such as 1280x720, with sides from 200 to 10000.", text));
  };
  command.add_option_function<std::string>("--size", parseSize, "The window's size")->type_name("WxH");
  command.add_option("--screenshot", window.screenshot, "Finish what was asked, save a picture and exit")
      ->type_name("FILE.png");
}

void addDraftFlags(CLI::App& command, DraftFlags& draft) {
  command.add_option("--kernel", draft.kernel, "Of a source file: take this kernel, not the whole program")
      ->type_name("NAME");
  addRepeatable(command, "-I,--include", draft.includeFolders, "DIR", "Of a source file: look for headers here too");
  addRepeatable(command, "--option", draft.compilerOptions, "OPTION",
                "Of a source file: a compiler option, as in --option=-DN=64; repeatable");
}

void addProgramFlags(CLI::App& command, ProgramFlags& program) {
  command.add_option("sources", program.moreSources, "A program's further sources; its arguments follow --")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  CLI::Option* trust = command.add_flag("--trust", program.trusted, "Build and run a program without confinement");
  command.add_flag("--draft", program.drafts, "Read a program's host code instead of running it")->excludes(trust);
}

void addNewFlags(CLI::App& command, Arguments& arguments) {
  command.add_option("source", arguments.experiment, "A .cu or .ptx file")->required();
  addProgramFlags(command, arguments.program);
  command.add_option("--output", arguments.draft.output, "Where to write it (default: beside the source)")
      ->type_name("FILE.toml");
  command.add_option("--launch", arguments.launch.index, "Which launch of the program's run to take, from 0")
      ->type_name("N");
  command
      .add_option("--timeout", arguments.run.timeoutSeconds, "Longest that a program's kernels may take (default 60)")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 1e9).description(""));
  addDraftFlags(command, arguments.draft);
}

void addWatchFlags(CLI::App& command, Arguments& arguments) {
  command.add_option("program", arguments.watch.command, "The program and its arguments, after --")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  CLI::Option* output =
      command.add_option("--output", arguments.watch.output, "Save what was seen, for the window")->type_name("TRACE");
  WatchFlags& watch = arguments.watch;
  CLI::Option* capture =
      command.add_option("--capture", watch.capture, "Save a launch of this kernel as an experiment")
          ->type_name("KERNEL");
  command.add_option("--visit", watch.visit, "Its K-th launch (default 1)")
      ->type_name("K")
      ->check(CLI::Range(int64_t{1}, INT64_MAX).description(""))
      ->needs(capture);
  command.add_option("--capture-to", watch.captureTo, "Where to save it (default: KERNEL.toml)")
      ->type_name("FILE.toml")
      ->needs(capture);
  addRepeatable(command, "--source", watch.sources, "FILE.cu", "With --capture: the kernel's source")
      ->check(CLI::ExistingFile.description(""))
      ->needs(capture);
  addRepeatable(command, "-I,--include", arguments.draft.includeFolders, "DIR",
                "Look for that source's headers here too")
      ->needs(capture);
  addRepeatable(command, "--option", arguments.draft.compilerOptions, "OPTION",
                "A compiler option for that source; repeatable")
      ->needs(capture);
  command.add_option("--replay", arguments.experiment, "Show a saved trace again, and run nothing")
      ->type_name("TRACE")
      ->excludes(output)
      ->excludes(capture);
  addPlaceFlag(command, arguments, {"gpu", "sim"});
  command.add_option("--device", arguments.device, "On the simulator: the card to answer as")->type_name("NAME");
  command.add_flag("--no-checks", arguments.run.unchecked, "On the simulator: skip race and initialisation checks");
  command.add_option("--timeout", arguments.run.timeoutSeconds, "On the simulator: a process's time for its kernels")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 1e9).description(""));
}

void addCompareFlags(CLI::App& command, CompareFlags& compare) {
  command.add_option("A", compare.first, "The JSON of a run, or a saved sweep")->required();
  command.add_option("B", compare.second, "Another of the same kind")->required();
  command
      .add_option_function<std::string>(
          "--max-slowdown",
          [&](const std::string& text) {
            const std::optional<double> percent =
                parseNumber<double>(text.ends_with('%') ? text.substr(0, text.size() - 1) : text);
            if (!percent || !std::isfinite(*percent) || *percent < 0)
              throw InputError(fmt::format("--max-slowdown: '{}' is not a percentage such as 5.", text));
            compare.mostSlowdown = percent;
          },
          "Exit with 1 when B is this much slower than A, beyond the noise")
      ->type_name("PERCENT");
}

void addFetchFlags(CLI::App& command, FetchFlags& fetch) {
  command.add_option("--major", fetch.major, "CUDA's version (default: the newest that this machine supports)")
      ->check(CLI::IsMember({12, 13}));
  command.add_option("--into", fetch.folder, "Fill this folder instead, to carry to another machine")->type_name("DIR");
}

void addReportFlag(CLI::App& command, std::string& report, const char* help) {
  const auto parse = [&report](const std::string& path) {
    report::requireReportFormat(path);
    report = path;
  };
  command.add_option_function<std::string>("--report", parse, help)->type_name("FILE.html|FILE.txt");
}

void addCommands(CLI::App& app, Arguments& arguments) {
  const auto add = [&](const char* name, Command command, const char* help) -> CLI::App& {
    CLI::App* subcommand =
        app.add_subcommand(name, help)->callback([&arguments, command] { arguments.command = command; });
    if (command != Command::Worker && command != Command::FetchCuda)
      subcommand->add_flag("--json", arguments.json, "Print one JSON object and nothing else");
    if (command == Command::Open || command == Command::Check || command == Command::Run || command == Command::Sweep ||
        command == Command::Debug) {
      subcommand
          ->add_option("experiment", arguments.experiment,
                       "A .toml, .cu or .ptx file, or a sample such as shapelets/as-reported")
          ->required(command != Command::Open && command != Command::Check);
      addSetupFlags(*subcommand, arguments);
      addDraftFlags(*subcommand, arguments.draft);
      if (command != Command::Check) addProgramFlags(*subcommand, arguments.program);
    }
    if (command == Command::Open || command == Command::Devices || command == Command::Check ||
        command == Command::Run || command == Command::Sweep || command == Command::Doctor)
      addRepeatable(*subcommand, "--remote", arguments.remotes, "HOST", "Add a host's GPUs, through ssh; repeatable");
    if (command == Command::Open)
      addReportFlag(*subcommand, arguments.report, "Finish what was asked, save a report with plots and exit");
    if (command == Command::Check || command == Command::Run)
      addReportFlag(*subcommand, arguments.report, "Also save a report: a page, or text for a forum");
    return *subcommand;
  };
  addWindowFlags(add("open", Command::Open, "Open the window (the default)"), arguments.window);
  addCardFlags(add("devices", Command::Devices, "List detected GPUs, your own cards and the catalogue"),
               arguments.paste);
  addExplainFlags(add("explain", Command::Explain, "Explain a pasted launch, CUDA error or deviceQuery"), arguments);
  add("samples", Command::Samples, "List the built-in experiments");
  addKernelFlags(add("check", Command::Check, "Will it launch? Runs nothing"), arguments.kernel);
  addRunFlags(add("run", Command::Run, "Run a program, or verify and time an experiment"), arguments.run,
              arguments.program);
  addSweepFlags(add("sweep", Command::Sweep, "Find the fastest configuration, or resume a saved sweep"), arguments);
  addCompareFlags(add("compare", Command::Compare, "Say what differs between two runs or two sweeps"),
                  arguments.compare);
  addDebugFlags(add("debug", Command::Debug, "Show a warp's variables at a line, on the simulator"), arguments.debug,
                arguments.run);
  addNewFlags(add("new", Command::New, "Make an experiment from a CUDA program"), arguments);
  addWatchFlags(add("watch", Command::Watch, "Run a CUDA program: explain its failures, rank its kernels, capture one"),
                arguments);
  add("doctor", Command::Doctor, "Say what was found here, and how to get what is missing");
  addFetchFlags(add("fetch-cuda", Command::FetchCuda, "Fetch NVRTC, nvcc, CUDA's headers and CUPTI"), arguments.fetch);
  add("worker", Command::Worker, "Serve another launchlab over standard input and output").group("");
}

/// A program's words are its own: CLI11 would read lists and commands in them. Until a source is named, "--" only ends
/// the flags.
std::vector<std::string>::const_iterator startOfProgramWords(const std::vector<std::string>& words) {
  const auto dashes = std::ranges::find(words, "--");
  const auto isSource = [](const std::string& word) { return experiment::isSourceFile(word); };
  return !words.empty() && (words[0] == "watch" || std::any_of(words.begin(), dashes, isSource)) ? dashes : words.end();
}

}  // namespace

void defineParser(CLI::App& app, Arguments& arguments) {
  app.name("launchlab")->description("Explore CUDA launch configurations: check, run, time and verify them.");
  app.set_version_flag("--version", "launchlab " LAUNCHLAB_VERSION);
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.require_subcommand(0, 1);
  addCommands(app, arguments);
}

std::optional<Arguments> parseArguments(const std::vector<std::string>& words) {
  Arguments arguments;
  CLI::App app;
  defineParser(app, arguments);

  std::vector<std::string> commands;
  for (const CLI::App* command : app.get_subcommands({})) commands.push_back(command->get_name());
  if (!words.empty() && !words[0].starts_with('-') && std::count(commands.begin(), commands.end(), words[0]) == 0)
    throw InputError(fmt::format("'{}' is not a command.{} 'launchlab --help' lists them.", words[0],
                                 didYouMean(words[0], commands)));
  const auto own = startOfProgramWords(words);
  try {
    app.parse(std::vector<std::string>(std::make_reverse_iterator(own), words.rend()));
  } catch (const CLI::Success& request) {
    std::ostringstream answer;
    app.exit(request, answer);
    printOutput(answer.view());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}. Add --help to see the flags.", error.what()));
  }
  if (own != words.end()) {
    auto& target = arguments.command == Command::Watch ? arguments.watch.command : arguments.program.arguments;
    target.insert(target.end(), own + 1, words.end());
  }
  if (arguments.run.estimates && arguments.on == engine::RunOn::Gpu)
    throw InputError("--estimate uses the simulator, so it cannot go with --on gpu.");
  if (arguments.run.estimates) arguments.on = engine::RunOn::Simulator;
  return arguments;
}

}  // namespace launchlab
