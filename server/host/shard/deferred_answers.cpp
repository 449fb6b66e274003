#include "server/host/shard/deferred_answers.hpp"

namespace kerf::host {

void DeferredAnswers::release(Instant now, std::vector<Task>& for_front) {
  std::erase_if(waiting_, [&](const Waiting& waiting) {
    const Storage storage = waiting.write.state();
    if (storage == Storage::kPending && now < waiting.deadline) return false;
    for_front.emplace_back(
        [reply = waiting.reply, answer = storage == Storage::kStored ? waiting.answer : not_stored()](
            Instant later) { reply(answer, later); });
    return true;
  });
}

}  // namespace kerf::host
