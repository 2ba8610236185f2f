@echo off
rem Opens the workbench on Windows, first setting up what is missing in .runtime, beside this file.
rem Arguments go to `tingzhun serve`. This file is ASCII, as cmd reads it in any code page.
setlocal
set "runtime=%~dp0.runtime"
set "python=%runtime%\venv\Scripts\python.exe"

if not exist "%python%" goto set_up
fc /b "%~dp0pyproject.toml" "%runtime%\installed.toml" >nul 2>&1 && goto serve

:set_up
call :say "\u6b63\u5728\u5b89\u88c5\u542c\u51c6\uff0c\u9700\u8981\u51e0\u5206\u949f"
echo Setting up Tingzhun, which takes a few minutes
del "%runtime%\installed.toml" >nul 2>&1
pushd "%~dp0"
set "PATH=%runtime%\uv;%PATH%;%USERPROFILE%\.local\bin"
set "UV_UNMANAGED_INSTALL=%runtime%\uv"
where /q uv || powershell -NoProfile -ExecutionPolicy Bypass -Command "irm https://astral.sh/uv/install.ps1 | iex"
rem Not every dependency has a wheel for Arm, where Windows runs x86-64 programs instead.
uv venv --quiet --no-project --clear --python cpython-3.12-windows-x86_64-none "%runtime%\venv" || goto unfinished
uv pip install --python "%python%" --only-binary :all: --no-binary jieba -r pyproject.toml || goto unfinished
copy /b /y pyproject.toml "%runtime%\installed.toml" >nul
popd

:serve
rem It runs from its source, so that the folder can be moved or updated. 130 is Ctrl+C.
set "PYTHONPATH=%~dp0src"
"%python%" -m tingzhun serve %*
if %errorlevel% equ 0 exit /b 0
if %errorlevel% equ 130 exit /b 0
pause
exit /b 1

:unfinished
call :say "\u5b89\u88c5\u6ca1\u6709\u5b8c\u6210\u3002\u8bf7\u68c0\u67e5\u7f51\u7edc\u540e\u518d\u542f\u52a8\u4e00\u6b21\u3002"
echo The set-up did not finish. Check the network and start again, or see docs\installing.md.
pause
exit /b 1

:say
powershell -NoProfile -Command "[regex]::Unescape('%~1')"
exit /b
