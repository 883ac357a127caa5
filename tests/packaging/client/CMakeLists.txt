# Someone else's project, which uses an installed Tandem.
cmake_minimum_required(VERSION 3.25)
project(Client C)

find_package(Tandem 0.1 REQUIRED)
add_executable(client client.c)
target_link_libraries(client PRIVATE Tandem::tandem)
