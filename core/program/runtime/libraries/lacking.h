#pragma once

namespace launchlab::runtime {

/// "cublasSgemm" for "cublasSgemm_v2". It lasts as long as the process.
const char* nameAsWritten(const char* symbol);

/// Ends the program as unsupported. The name given is that of the function which the user's code called: this one, or
/// the one in another of NVIDIA's libraries that came here looking for the driver.
[[noreturn]] void endForLackOf(const char* symbol, const void* returnAddress);

}  // namespace launchlab::runtime
