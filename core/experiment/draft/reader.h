#pragma once

#include "core/experiment/draft/kernel_habits.h"
#include "core/experiment/draft/recording.h"

namespace launchlab::experiment::draft {

/// The abstract interpreter behind readProgram. Its parts are in the read_*.cpp files.
class Reader {
 public:
  Reader(const Unit& unit, const ReadingOptions& options);
  Recording read();

 private:
  enum class Flow : uint8_t { Next, Break, Continue, Return };
  /// How the loop that fills or checks data is being followed: once for all rounds, or round by round.
  enum class Pace : uint8_t { Outside, Sketching, Stepping };
  struct OutOfSteps {};

  struct Scope {
    std::map<std::string, Place> variables;
    std::map<std::string, TypePointer> types;
  };
  struct Frame {
    std::vector<Scope> scopes{1};
    Value result;
    bool launches = false;
  };
  struct Operand {
    std::optional<Place> place;
    Value value;
    const Node* node = nullptr;
  };
  using Operands = std::vector<Operand>;
  struct TemplateArgument {
    /// Null for a value.
    TypePointer type;
    Value value;
    std::string enumerator;
  };
  /// What a Function value refers to.
  struct Callable {
    std::string name;
    std::vector<TemplateArgument> arguments;
    const Function* lambda = nullptr;
    std::vector<Scope> captured;
  };
  /// What cudaFuncSetAttribute last set.
  struct KernelAttribute {
    const Callable* kernel = nullptr;
    std::string name;
    Value value;
  };
  struct Rounds {
    /// Nothing when the loop is not a plain counted one.
    std::optional<Term> count;
    std::function<void(const Term&)> enter;
  };

  /// Bounds the recursion. An expression or a statement counts as one.
  static constexpr int deepestReading = 600;
  static constexpr int depthOfACall = 20;

  void spend(int64_t steps = 1);
  [[nodiscard]] std::string quote(const Node& node) const;

  // Expressions
  Operand evaluate(const Node& node);
  Operand evaluateName(const Node& node);
  Operand evaluateUnary(const Node& node);
  Operand evaluateBinary(const Node& node);
  Operand evaluateMember(const Node& node);
  Operand evaluateAssignment(const Node& node);
  Value sizeOf(const Node& node);
  Operand assign(const Node& node, const std::string& symbol, const Operand& target, Value value);
  Value textOf(const Node& node);
  Value choose(const Node& node);
  Value valueOf(const Node& node) { return valueOf(evaluate(node)); }
  Value valueOf(const Operand& operand);

  // Memory
  Block& allocate(const std::string& name, Block::Space space, const Term& bytes, TypePointer element = nullptr);
  Place temporary(const TypePointer& type, const std::string& name = {});
  Operand pointee(const Value& address);
  Value load(const Place& place);
  void store(const Place& place, const Value& value);
  void storeNumber(const Place& place, const Value& value);
  Contents& contentsToChange(Block& block);
  /// Something that cannot be followed sets it.
  void forget(const Operand& operand, const Node& cause);
  void copy(const Value& to, const Value& from, const Term& bytes);
  void fill(const Value& first, const Term& count, const std::function<Value(const Term&)>& element);

  // Statements
  Flow execute(const Node& node);
  Flow executeAll(const Node& node, size_t from = 0);
  Flow branch(const Node& node);
  bool keepsBothBranches(const Node& node, const Term& condition);
  bool takesFirstBranch(const Node& node, const Value& condition);
  Flow executeSwitch(const Node& node);
  Flow loop(const Node& node);
  Rounds roundsOf(const Node& node);
  Flow dataLoop(const Node& node, const Rounds& rounds);
  void sketch(const Node& node, const Rounds& rounds);
  Flow stepThrough(const Node& node, const Rounds& rounds);
  bool cutsShort(const Node& node, const Rounds& rounds, const std::vector<size_t>& starts);
  bool reaches(const Node& node, bool launchesOnly);

  // Types
  [[nodiscard]] TypePointer findType(const std::string& name) const;
  TypePointer resolve(const TypeName& written);
  TypePointer resolveBase(const TypeName& written);
  TypePointer instantiate(const std::string& name, const Record& record, const std::vector<Node>& nodes);
  std::vector<TemplateArgument> templateArguments(const std::vector<Node>& nodes);

  // Declarations
  [[nodiscard]] const Place* findVariable(const std::string& name) const;
  void declare(const Node& node);
  void initialize(const Place& place, const Node* start);
  void construct(const Place& place, const Operands& arguments, bool braced);
  void fillAggregate(const Place& place, const Node& list);

  // Parameters
  /// Makes a plain integer a parameter of the experiment.
  Value named(const std::string& name, Value value, bool isMacro = false);
  Term guess(const std::string& name, const std::string& doubt, std::optional<int64_t> value = {});
  Term addParameter(Parameter parameter);
  Term integerOf(const Value& value, const std::string& name);

  // What a pasted fragment leaves out, which is asked for and never guessed
  bool isUndeclaredSize(const std::string& name);
  /// Declares it as a number, or as a dim3 where it is used or given as one.
  Place askForVariable(const std::string& name);
  /// Under a name made from its words: sizeof_T, or image_rows.
  Value askForExpression(const Node& node, const TypePointer& type);
  /// "n = 1000;" declares n, with the type of its value.
  Operand assignUndeclared(const Node& node);
  /// Whether a condition in a fragment rests on something that it leaves out.
  [[nodiscard]] bool isUndecided(const Node& written, const Value& condition) const;
  /// After an `if` or a `switch` that is undecided.
  void forgetWhatBranchesSet(const Node& node);

  // What a pasted fragment does with memory
  [[nodiscard]] FragmentPointer describePointer(const Node& written, const Value& value) const;
  /// Before the call is followed. A pointer that it allocates is declared if it was not, and replaced in `arguments`.
  void noteMemoryCall(const std::string& name, Operands& arguments);
  void noteAllocation(MemoryCall call, Operand& target);
  /// From here on, allocations go to this device. One that is not known is taken to be no other.
  void noteDevice(const Value& device);
  void noteKernelArguments(const Node& launch);

  // Calls
  Operand call(const Node& node);
  Operands evaluateAll(const std::vector<Node>& nodes, size_t from = 0);
  Value callable(Callable target);
  const Function* findOverload(const std::string& name, const std::string& owner, const Operands& arguments,
                               bool isKernel);
  std::vector<TemplateArgument> bindTemplate(const Function& function, std::vector<TemplateArgument> given,
                                             const Operands& arguments);
  /// A long recursion, such as a sort on the CPU, is given up, and what it changed becomes unknown.
  Value invoke(const Function& function, const Callable& target, const Operands& arguments, const Place* object);
  Value readCall(const Function& function, const Callable& target, const Operands& arguments, const Place* object);
  /// Among the first `blocks` that were allocated.
  void forgetChangesSince(int64_t step, size_t blocks, const std::string& cause);
  void bindMembers(const Function& function, const Place& object);
  Operand callMethod(const Node& node, const Operands& arguments);

  // The C, C++ and CUDA libraries
  Value callLibrary(const Node& node, const std::string& name, const Operands& arguments);
  std::optional<Value> callAllocator(const std::string& name, const Operands& arguments);
  /// Without `count`, all of the block.
  void setBytes(const Node& call, const Value& to, const Value& byte, const std::optional<Term>& count);
  bool callCopier(const Node& call, const std::string& name, const Operands& arguments);
  bool callAlgorithm(const std::string& name, const Operands& arguments);
  Operand callContainer(const std::string& method, const Operand& object, const Operands& arguments);
  void constructContainer(const Place& place, const Operands& arguments, bool braced);
  /// Its size becomes a guess, and its contents are kept only as a likeness.
  void loseTrackOf(const Value& container, const Node& cause);
  std::optional<Value> callRuntime(const Node& node, const std::string& name, const Operands& arguments);

  // Launches
  void launch(const Node& node);
  bool callLauncher(const Node& node, const std::string& name, const Operands& arguments);
  /// What a launcher's argument names, behind any casts.
  Value kernelIn(const Operand& argument);
  /// Template arguments that either leaves to be deduced are taken to agree.
  static bool mayBeOneKernel(const Callable& a, const Callable& b);
  void setAttribute(const Callable& kernel, const Operands& arguments);
  void applyAttributes(const Callable& kernel, FoundLaunch& launch);
  /// cudaLaunchKernelEx and its like.
  void launchConfigured(const Callable& kernel, const Value& address, const Operands& arguments, FoundLaunch launch);
  Operands argumentsBehind(const Value& list);
  void record(const Callable& target, const std::vector<Value>& configuration, const Operands& arguments,
              FoundLaunch launch);

  // A launch's call of its kernel
  class LaunchBuilder;
  /// Adds the kernel's name and arguments, and records it. `gridDoubt` says why its grid is only a guess.
  void completeLaunch(FoundLaunch launch, const Callable& target, const Operands& arguments,
                      const std::string& gridDoubt);
  const KernelHabits& habitsFor(const Function& kernel);
  size_t bufferFor(Block& block, const TypePointer& pointee, FoundLaunch& launch);

  const Unit& m_unit;
  const ReadingOptions& m_options;
  Recording m_recording;
  Scope m_globals;
  /// Null outside any function.
  Frame* m_frame = nullptr;
  int m_depth = 0;
  int64_t m_steps = 0;
  int64_t m_stepLimit;
  /// The step at which the outermost call of each function under way began.
  std::map<const Function*, std::optional<int64_t>> m_callsBegan;
  std::deque<Callable> m_callables;
  std::map<std::pair<const Function*, bool>, bool> m_reaches;
  std::map<const Function*, KernelHabits> m_habits;
  std::set<std::string> m_usedOnDevice;
  std::map<std::string, TypePointer> m_plainRecords;
  std::vector<KernelAttribute> m_attributes;
  std::map<std::string, size_t> m_guessedBuffers;
  /// For a fragment.
  std::optional<std::set<std::string>> m_namesWithAxes;
  std::set<const Block*> m_askedFor;
  /// The device that was current from each block on, by the block's position.
  std::map<size_t, std::string> m_deviceFrom{{0, "0"}};

  Pace m_pace = Pace::Outside;
  std::vector<Loop> m_loops;
  /// Where, among the rounds being sketched, the statement at hand runs; and whether even that is unknown.
  Term m_condition = 1;
  bool m_inDoubt = false;
  /// The sketch has lost something that stepping would keep.
  bool m_sketchIsRough = false;
  /// Blocks as they were before the loop.
  std::map<Block*, Block> m_before;
  /// Constants become parameters only where they are set once.
  bool m_names = true;
};

/// The values of cudaLaunchAttributeID that change what a launch may do.
inline constexpr int64_t cooperativeAttribute = 2;
inline constexpr int64_t clusterAttribute = 4;

/// What a recent card has for a member of cudaDeviceProp, or a cudaDevAttr name.
std::optional<int64_t> usualProperty(const std::string& name);

}  // namespace launchlab::experiment::draft
