#include "tests/host/support/world.hpp"

#include <algorithm>

#include "teams_mode.hpp"

namespace kerf::test {
namespace {

class BrittleMode final : public Mode {
 public:
  void on_cut(Game& /*game*/, const Cut& /*cut*/) override { throw std::logic_error{"the mode broke"}; }
};

ArenaCatalog load_test_arenas() {
  register_mode(teams::teams_mode());
  register_mode(
      {.name = "brittle", .make = [](const RuleValues&) { return std::make_unique<BrittleMode>(); }});
  return ArenaCatalog{KERF_TEST_ARENAS};
}

std::optional<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional{text};
}

}  // namespace

Reply<JoinGrant> answering(std::function<void(JoinAnswer, Instant)> reply) {
  return [reply = std::move(reply)](const Refusable<JoinGrant>& outcome, Instant now) {
    if (const auto* grant = std::get_if<JoinGrant>(&outcome)) {
      reply(JoinTicket{netcode::to_base64(grant->token), grant->seat, grant->room, grant->player,
                       grant->invite},
            now);
    } else {
      const auto& refusal = std::get<Refusal>(outcome);
      reply(JoinFailure{refusal.status, refusal.error, refusal.message}, now);
    }
  };
}

const ArenaCatalog& test_arenas() {
  static const ArenaCatalog arenas = load_test_arenas();
  return arenas;
}

const Address World::kServer = Address::loopback(7777);

World::World(WorldSetup setup)
    : arenas{setup.arenas},
      setup_{std::move(setup)},
      random_{netcode::seeded_random(setup_.seed)},
      disk_{setup_.seed} {
  start_server();
}

World::~World() { visitors_.clear(); }

UnixSeconds World::date() const {
  return 1'800'000'000 + clock_offset +
         std::chrono::duration_cast<std::chrono::seconds>(now_.time_since_epoch()).count();
}

void World::start_server() {
  const Logger log = [this](LogLine line) {
    constexpr std::size_t kKeptLines = 256;
    if (log_.size() == kKeptLines) log_.pop_front();
    log_.push_back(std::move(line));
  };
  disk_.restart();
  storage_ = std::make_unique<StorageQueue>(disk_, setup_.retention, log, [this] { storage_due_ = now_; });
  storage_due_ = started_at_ = now_;
  ShardWiring wiring{
      *this,
      *storage_,
      [this](std::vector<Task> tasks) { std::ranges::move(tasks, std::back_inserter(tasks_)); },
      [this] { return now_; },
      [this] { return date(); },
      random_,
      log};
  if (setup_.pairs_ticks) wiring.pairing_load = 0;
  std::vector<ShardPort*> ports;
  while (shards_.size() < setup_.shards) {
    ports.push_back(
        shards_.emplace_back(std::make_unique<LocalShard>(wiring, [this] { woken_ = true; })).get());
  }
  front_ = std::make_unique<Front>(setup_.front, *arenas, ports, static_cast<net::DatagramOutlet&>(*this),
                                   random_, now_, date());
  front_->directory().watch(*storage_);
  front_->resume(storage_->recover(date()), now_);
  settle();
}

void World::crash(MemoryDisk::Crash kind) {
  disk_.crash(kind);
  forget_server();
}

std::optional<std::size_t> World::stop_server() {
  front_->directory().stop();
  std::size_t running = shards_.size();
  for (const auto& shard : shards_) shard->post(order::Stop{[&running](Instant) { --running; }});
  run_until([&] { return running == 0 || !server_is_up(); }, 1min);
  if (!server_is_up()) return std::nullopt;
  disk_.set_time(date());
  const std::size_t lost = storage_->close(now_, date());
  forget_server();
  return lost;
}

void World::forget_server() {
  for (const auto& each : std::exchange(websockets_, {})) {
    if (const auto socket = each.lock()) socket->reset();
  }
  front_ = nullptr;
  shards_.clear();
  storage_ = nullptr;
  tasks_.clear();
}

SimBot& World::add_bot(JoinCall join, const sim::LinkProfile& link, double strokes_per_second) {
  if (join.name.empty()) join.name = "bot";
  return add_bot({.client = {.join = std::move(join)}, .strokes_per_second = strokes_per_second}, link, link);
}

SimBot& World::add_bot(sim::BotSetup setup, const sim::LinkProfile& up, const sim::LinkProfile& down) {
  setup.seed = random_number(random_);
  setup.client.random = random_;
  return add<SimBot>(std::move(setup), sim::LinkSetup{up, down, now_});
}

void World::remove(const Visitor& visitor) {
  std::erase_if(bound_, [&](const auto& entry) { return entry.second == &visitor; });
  std::erase_if(visitors_, [&](const auto& each) { return each.get() == &visitor; });
}

void World::run_for(Duration time) {
  run_until([] { return false; }, time);
}

bool World::run_until(const std::function<bool()>& done, Duration limit) {
  const Instant end = now_ + limit;
  for (const auto& visitor : visitors_) visitor->poll(now_);  // The test may have handed it something.
  settle();
  while (!done()) {
    if (now_ == end) return false;
    step(end);
  }
  return true;
}

void World::step(Instant limit) {
  Instant next = limit;
  for (const auto& visitor : visitors_) next = std::min(next, visitor->wake_at());
  for (const auto& shard : shards_)
    next = std::min(next, std::max(shard->shard().next_turn().value_or(limit), stalled_until_));
  if (storage_ && !disk_stalled) next = std::min(next, storage_due_);
  now_ = std::max(std::min(now_ + setup_.time_step, limit), next);
  woken_ = true;
  settle();

  if (!storage_ || disk_stalled || now_ < storage_due_) return;
  storage_due_ = now_ + 100ms;
  disk_.set_time(date());
  storage_->work(now_, date());
  if (disk_.crashed()) forget_server();
}

// Runs everything that is due, and all that follows from it, with the time standing still.
void World::settle() {
  std::vector<Parcel> arrived;
  do {
    while (run_server()) {
    }
    arrived.clear();
    arrived.swap(down_);
    for (const Parcel& parcel : arrived) {
      const auto found = bound_.find(parcel.client);
      if (found == bound_.end()) continue;
      if (parcel.close_code) {
        found->second->websocket_closed(*parcel.close_code);
      } else {
        found->second->receive(parcel.bytes, now_);
      }
    }
    for (const auto& visitor : visitors_) {
      if (visitor->wake_at() <= now_) visitor->poll(now_);
    }
  } while (!down_.empty() || (now_ >= stalled_until_ && (woken_ || !up_.empty())));
}

bool World::run_server() {
  if (now_ < stalled_until_) return false;
  for (Parcel& parcel : up_) {
    if (eavesdropper) eavesdropper(parcel.client, parcel.bytes);
    if (front_) front_->router().receive(parcel.bytes, {parcel.client}, now_);
  }
  up_.clear();
  if (std::exchange(woken_, false)) {
    for (const auto& shard : shards_) {
      shard->run(now_);
      woken_ = woken_ || shard->shard().next_turn().value_or(Instant::max()) <= now_;
    }
  }
  for (const Task& task : std::exchange(tasks_, {})) task(now_);
  return woken_;
}

Address World::bind(Visitor& visitor, const Address& host) {
  do {
    ++last_port_;
  } while (last_port_ == 0 || !bound_.try_emplace(host.with_port(last_port_), &visitor).second);
  return host.with_port(last_port_);
}

void World::send(const Address& from, ByteView datagram) {
  up_.push_back({from, {datagram.begin(), datagram.end()}});
}

void World::commit(std::size_t size, const net::Peer& to) {
  datagram_bytes_sent += size;
  down_.push_back({to.address, {buffer_.data(), buffer_.data() + size}});
}

void World::join(const JoinCall& call, const Address& from, std::function<void(JoinAnswer, Instant)> reply) {
  if (!front_) {
    reply(JoinFailure{0, "unreachable", "the server is down"}, now_);
    return;
  }
  if (now_ < stalled_until_) {
    tasks_.emplace_back([this, call, from, reply](Instant) { join(call, from, reply); });
    return;
  }
  ++joins;
  const JoinRequest request{unless_empty(call.name),
                            unless_empty(call.room.empty() ? call.arena : ""),
                            unless_empty(call.room),
                            unless_empty(call.seat),
                            call.role,
                            call.device,
                            call.waiting_room};
  front_->join(request, from, kServer, now_, answering(std::move(reply)));
}

JoinAnswer World::join(const JoinCall& call, const Address& from) {
  JoinAnswer answer;
  join(call, from, [&](JoinAnswer given, Instant) { answer = std::move(given); });
  settle();
  return answer;
}

JoinAnswer World::admit(std::string_view room, SeatRequest request) {
  JoinAnswer answer;
  front_->admit(room, std::move(request), kServer, now_,
                answering([&](JoinAnswer given, Instant) { answer = std::move(given); }));
  settle();
  return answer;
}

World::LaterAnswer World::ask(std::string_view id, RoomRequest request) {
  auto answer = std::make_shared<std::optional<RoomAnswer>>();
  if (const Listing* listing = front_->directory().find(id)) {
    front_->directory().ask(listing->spec.key, std::move(request),
                            [answer](const RoomAnswer& given, Instant) { *answer = given; });
    settle();
  } else {
    *answer = no_such_room();
  }
  return answer;
}

const Room* World::room(std::string_view id) const {
  const Listing* listing = front_ ? front_->directory().find(id) : nullptr;
  for (const auto& shard : shards_) {
    if (const Room* room = listing ? shard->shard().find(listing->spec.key) : nullptr) return room;
  }
  return nullptr;
}

std::shared_ptr<SimWebSocket> World::open_websocket(Visitor& visitor, const Address& host) {
  auto socket = std::make_shared<SimWebSocket>(*this, bind(visitor, host));
  std::erase_if(websockets_, [](const auto& each) { return each.expired(); });
  websockets_.push_back(socket);
  if (!front_) socket->reset();
  return socket;
}

void SimWebSocket::send_to_server(ByteView frame) {
  world_.woken_ = true;
  world_.tasks_.emplace_back(
      [this, self = shared_from_this(), bytes = Bytes{frame.begin(), frame.end()}](Instant now) mutable {
        if (has_ended_) return;
        if (handle_) {
          shard().on_message(raw(handle_->id), bytes, now);
        } else {
          handle_ = world_.front_->router().open_socket(bytes, client_, self, now);
        }
      });
}

void SimWebSocket::hang_up() {
  world_.unbind(client_);
  world_.tasks_.emplace_back([this, self = shared_from_this()](Instant) {
    if (!std::exchange(has_ended_, true) && handle_) shard().on_end(raw(handle_->id));
  });
}

bool SimWebSocket::send(ByteView payload) {
  if (!has_ended_) world_.down_.push_back({client_, {payload.begin(), payload.end()}});
  return !has_ended_;
}

void SimWebSocket::end(std::uint16_t code) {
  if (!std::exchange(has_ended_, true)) world_.down_.push_back({client_, {}, code});
}

struct SimBot::Socket final : Visitor {
  Socket(SimBot& owner, SocketId number, Transport transport) : bot{owner}, id{number} {
    if (transport == Transport::kUdp) {
      address = bot.world_.bind(*this, bot.host);
    } else {
      websocket = bot.world_.open_websocket(*this, bot.host);
    }
  }
  ~Socket() override {
    if (websocket) {
      websocket->hang_up();
    } else {
      bot.world_.unbind(address);
    }
  }

  void receive(ByteView datagram, Instant now) override { bot.linked_.receive(id, datagram, now); }
  void websocket_closed(std::uint16_t code) override {
    bot.linked_.socket_closed(id, code, "the WebSocket ended");
    bot.poll(bot.world_.now());
  }
  void poll(Instant) override {}
  [[nodiscard]] Instant wake_at() const override { return Instant::max(); }

  SimBot& bot;
  SocketId id;
  Address address;
  std::shared_ptr<SimWebSocket> websocket;
  bool is_mute = false;
};

SimBot::SimBot(World& world, sim::BotSetup setup, const sim::LinkSetup& links)
    : world_{world}, linked_{std::move(setup), links, *this, tally_, world.now()} {}

SimBot::~SimBot() = default;

std::int32_t SimBot::points() {
  const auto score = std::ranges::find(mirror().scores(), player(), &Score::player);
  return score == mirror().scores().end() ? 0 : score->points;
}

void SimBot::request_join(const JoinCall& call, Instant) {
  world_.join(call, host, [self = std::weak_ptr{self_}](JoinAnswer answer, Instant now) {
    if (const auto alive = self.lock()) (*alive)->linked_.answer_join(std::move(answer), now);
  });
}

void SimBot::open_socket(SocketId id, Transport transport, const Address&) {
  sockets_[id] = std::make_unique<Socket>(*this, id, transport);
  dialled_at_ = world_.now();
}

void SimBot::send(SocketId id, ByteView datagram, Instant) {
  const Socket& socket = *sockets_.at(id);
  if (socket.is_mute) return;
  if (socket.websocket) {
    socket.websocket->send_to_server(datagram);
  } else {
    world_.send(socket.address, datagram);
  }
}

void SimBot::mute_sockets() {
  for (const auto& [id, socket] : sockets_) socket->is_mute = true;
}

void SimBot::close_socket(SocketId id) { sockets_.erase(id); }

}  // namespace kerf::test
