// kerf::server: the whole server, with rules of your own.
//
//   class Tally : public kerf::Mode {
//     void on_cut(kerf::Game& game, const kerf::Cut& cut) override { game.award(cut.player, 1, cut.at, ""); }
//   };
//
//   int main(int argc, char** argv) {
//     kerf::register_mode({.name = "tally", .make = [](auto&) { return std::make_unique<Tally>(); }});
//     return kerf::run_program(argc, argv);
//   }
//
// Playtest plays such a mode in a unit test. docs/modes.md walks through a whole one.
#pragma once

#include "server/cli/program.hpp"
#include "server/game/mode.hpp"
#include "server/playtest/playtest.hpp"
